// What holds for every case.
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <ranges>

#include "edit/edit.hpp"
#include "explain/finding.hpp"
#include "generate/inputs.hpp"
#include "lang/parse.hpp"
#include "reference/evaluate.hpp"
#include "reference/values.hpp"
#include "tests/fixtures/faulty_target.hpp"
#include "tests/properties/samples.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// A step's first result by name, which makes it comparable between two runs.
Term values_of(const Verdict& verdict, std::size_t index) {
  const Value& value = verdict.held.at(index).at(0).value;
  const Tensor* elements = elements_of(value);
  return elements != nullptr ? literal("result", *elements)["values"] : Term{};
}

/// Rounding and ties may depend on storage, and so may all that is computed from them.
bool has_one_right_answer(const Results& results) {
  const auto* tensor = results.empty() ? nullptr : std::get_if<Tensor>(&results.front());
  if (tensor == nullptr) return true;
  const auto is_exact = [](const Number& element) { return element.error() == 0; };
  return !tensor->is_also_right && std::ranges::all_of(elements_along(*tensor, tensor->dims(), {}), is_exact);
}

RC_GTEST_PROP(Impl, AgreesWithTheReference, ()) {
  for (const Failure& failure : on_impl(some_case()).failures) RC_FAIL(failure.detail);
}

RC_GTEST_PROP(Impl, IgnoresStorageOrderAndPadding, ()) {
  const Case program = some_case();
  Case restored = program;
  Choices choices(*rc::gen::arbitrary<std::uint64_t>());
  for (Step& step : restored.steps) {
    if (step.op != "tensor") continue;
    step.set("order", {choices.shuffled(step["dims"].items())});
    step.set("strides", {choices.pick({"contiguous", "reversed", "gapped"})});
    const DType dtype = *dtype_named(step["dtype"].as<std::string>());
    step.set("pad",
             is_float(dtype) ? Term{std::nan("")} : Number::of_int(dtype, choices.pick({0, -7, 99})).term());
  }
  const Verdict before = on_impl(program);
  const Verdict after = on_impl(restored);
  RC_ASSERT(after.failures.empty());
  for (const auto& [index, results] : std::views::enumerate(refit(program).value().results)) {
    if (!has_one_right_answer(results)) break;
    if (!before.held[index].empty())
      RC_ASSERT(print(values_of(before, index)) == print(values_of(after, index)));
  }
}

RC_GTEST_PROP(Impl, IgnoresBatchMates, ()) {
  using Row = std::vector<int>;
  const auto some_row =
      rc::gen::resize(6, rc::gen::nonEmpty(rc::gen::container<Row>(rc::gen::inRange(-9, 10))));
  const std::string call = *rc::gen::element<std::string>(
      "y = reduce_sum(x, axis=time)", "y = reduce_min(x, axis=time)", "y = matmul(x, x, reduce=time)",
      "y = gather(x, indices=3, axis=time, clip_to_valid=True)", "y, _ = slice(x, axis=time, start=-2)",
      "y, _ = pad(x, axes=[time], padding=[(1, 2)], mode='replicate')", "y, _ = concat((x, time), (x, time))",
      "mask = less(x, 0)\ny, _ = masked_select(x, mask=mask, dims=[time])");
  const auto last_entry = [&](const std::vector<Row>& rows) {
    const Case program =
        parse(fmt::format("batch = dim({})\nlens = tensor([batch], 'int32', {})\ntime = dim(lens)\n"
                          "x = tensor([batch, time], 'int32', {}, pad=-99)\n{}",
                          rows.size(), rows | std::views::transform(&Row::size), rows, call));
    return print(values_of(on_impl(program), program.steps.size() - 1).items().back());
  };
  const Row row = *some_row;
  RC_ASSERT(last_entry({row}) == last_entry({*some_row, *some_row, row}));
}

RC_GTEST_PROP(Impl, SelectThenScatterEqualsWhere, ()) {
  const Bytes bytes = some_bytes();
  Choices choices(bytes);
  const Ops ops;
  Draft draft(choices, ops);
  const auto call = [&](const std::string& op, std::vector<Argument> arguments) {
    draft.add({.op = op, .arguments = std::move(arguments)});
    return draft.program().steps.back().results;
  };
  RC_PRE(draft.attempt([&] {
    const Operand a = draw_tensor(draft, DTypes::any, 1);
    // Packing would lose the lengths of a dim that depends on one that the tensors lack.
    for (const Dim& dim : a.dims())
      require(contains_all(a.dims(), dim.dependencies()), "a dim lacks its rows");
    const Term b = draw_tensor_over(draft, a.dims(), a.value.dtype()).name;
    const Term mask = draw_tensor_over(draft, a.dims(), DType::boolean).name;
    const Dims nested = nesting_order(a.dims());
    const Term dims =
        names_of(choices.shuffled(Dims(nested.begin() + choices.below(std::ssize(nested)), nested.end())));
    const auto packed = call("masked_select", {{"tensor", a.name}, {"mask", mask}, {"dims", dims}});
    call("masked_scatter", {{"source", named(packed[0])},
                            {"backup", b},
                            {"mask", mask},
                            {"dims", dims},
                            {"in_dim", named(packed[1])}});
    call("where", {{"cond", mask}, {"true_", a.name}, {"false_", b}});
  }));
  RC_LOG() << print(draft.program());
  const Verdict verdict = on_impl(draft.program());
  RC_ASSERT(verdict.failures.empty());
  const auto& scattered = std::get<Tensor>(verdict.held.end()[-2].at(0).value);
  const auto& chosen = std::get<Tensor>(verdict.held.back().at(0).value);
  RC_ASSERT(same_set(scattered.dims(), chosen.dims()) && is_specified(scattered) &&
            same_values(scattered, chosen));
}

RC_GTEST_PROP(Text, PrintThenParseIsTheIdentity, (std::uint64_t bits, const std::string& letters)) {
  Case program = some_case();
  std::string name = letters;
  std::erase_if(name, [](char c) { return c < ' ' && c != '\n'; });  // a case file is text
  program.steps.push_back({{"named"}, "dim", {{"size", {1}}, {"name", {name}}}});
  program.steps.push_back(
      {{"any_float"},
       "tensor",
       {{"dims", names_of({})}, {"dtype", {"float64"}}, {"values", {std::bit_cast<double>(bits)}}}});
  RC_ASSERT(parse(print(program)) == program);
}

// The shrinker's edits reach calls that no recipe makes, as users' own cases do.
RC_GTEST_PROP(Shrinking, ProposesOnlyCasesThatAreRejectedOrPassOnImpl, (std::uint64_t seed)) {
  Choices choices(seed);
  const Case program = generate(choices, {choices.pick(ops_named())});
  RC_PRE(!program.steps.empty());
  const FailingCase failing_case{refit(program).value(), {program.steps.size() - 1}, on_impl(program).held};
  for (int round = 0; round < 40; ++round) {
    const std::vector<Case> edits =
        choices.pick(all_moves())(failing_case, choices.below(std::ssize(program.steps)));
    const std::optional<ValidCase> valid = edits.empty() ? std::nullopt : refit(choices.pick(edits));
    if (!valid) continue;
    for (const Failure& failure : on_impl(valid->program).failures) {
      // The reference may refuse more than a library must.
      if (failure.symptom.site != name_of(Flaw::other))
        RC_FAIL(failure.detail + '\n' + print(valid->program));
    }
  }
}

RC_GTEST_PROP(Shrinking, KeepsOpAndKind, ()) {
  const Case program = some_case();
  FaultyTarget target;
  const bool spoils_values = *rc::gen::arbitrary<bool>();
  target.tamper_with(program.steps.back().op, [&](RawTensor& y) {
    if (!spoils_values) return y.shape.push_back(1);
    std::visit([](auto& data) { std::ranges::reverse(data); }, y.data);
  });
  const Verdict verdict = examine(target, program);
  RC_PRE(!verdict.failures.empty());
  const Failure& failure = verdict.failures.front();

  const Finding finding = investigate(target, program, failure);
  RC_LOG() << print(finding.program);
  RC_ASSERT(finding.failure.symptom == failure.symptom);
  RC_ASSERT(examine(target, finding.program).find(failure.symptom) != nullptr);
  RC_ASSERT(!check_on_reference(finding.program, "finding") && on_impl(finding.program).failures.empty());
  const Case bare =
      without_steps(finding.program, [&](std::size_t i) { return finding.program.steps[i].op == "expect"; });
  RC_ASSERT(!is_simpler(refit(program).value(), refit(bare).value()));
}

}  // namespace
}  // namespace dimfuzz
