// A batch equals its entries run one by one.
#include "generate/entries.hpp"

#include <algorithm>
#include <ranges>

#include "edit/refit.hpp"
#include "generate/call.hpp"
#include "tests/properties/samples.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Such a call places or counts elements by the largest size of a ragged dim, which batch mates do change.
bool sees_padding(const Step& step) {
  const auto is = [&](std::string_view parameter, const Term& term) {
    return step.find(parameter) != nullptr && step[parameter] == term;
  };
  const auto has_several = [&](std::string_view parameter) {
    return step.find(parameter) != nullptr && step[parameter].items().size() > 1;
  };
  const bool gives_index = step.op.contains("_arg") || is("mode", {"argmax"}) || is("mode", {"argmin"});
  return is("use_mask", {false}) || is("handle_dynamic_dims", {false}) || step.op == "merge_dims" ||
         step.op == "reshape" || step.op == "expand_make_non_empty" || step.op == "sequence_mask" ||
         has_several("out_dim") || (gives_index && (has_several("axis") || has_several("indices_dim")));
}

bool takes_batch_statistics(const Step& step) {
  return step.op == "BatchNorm" && !step["track_running_stats"].as<bool>();
}

/// Whether an entry's result could stand in its place in the batch's, with some pairing of the dims that only
/// one of them has.
bool is_entry_of(const Tensor& part, const Tensor& whole, const std::string& batch, std::int64_t entry) {
  const Dim rows = *std::ranges::find(whole.dims(), batch, &Dim::name);
  const Dims ours = part.dims() - whole.dims();
  const Dims theirs = whole.dims() - part.dims() - Dims{rows};
  if (ours.size() != theirs.size()) return false;
  auto pairing = std::views::iota(0UZ, ours.size()) | std::ranges::to<std::vector>();
  bool agrees = false;
  do {
    agrees = true;
    for_each_point(part.dims(), {}, [&](const Point& at) {
      Point there = at.with(rows, entry);
      for (const auto& [dim, place] : std::views::zip(ours, pairing)) there.set(theirs[place], at[dim]);
      if (part[at].specified())
        agrees &= is_inside(whole.dims(), there) && whole[there].admits(part[at].stored());
    });
  } while (!agrees && std::ranges::next_permutation(pairing).found);
  return agrees;
}

// `impl` equals the reference on both calls, and the reference's two results equal each other.
RC_GTEST_PROP(Batch, EqualsItsEntriesRunOneByOne, (std::uint64_t seed)) {
  const Ops ops = ops_named();
  for (const int number : std::views::iota(0, 40)) {
    Choices choices(seed, number);
    Draft draft(choices, ops);
    std::optional<Entries> entries;
    const bool is_valid = draft.attempt([&] {
      add_call(draft, *choices.pick(ops));
      entries = run_one_by_one(draft);
    });
    if (!is_valid || sees_padding(draft.program().steps[entries->whole])) continue;
    if (std::ranges::any_of(draft.program().steps, takes_batch_statistics)) continue;
    const std::string text = print(draft.program());
    if (!on_impl(draft.program()).failures.empty()) RC_FAIL("impl fails on\n" + text);
    const std::vector<Results> results = refit(draft.program()).value().results;
    const auto result_of = [&](std::size_t step) { return std::get<Tensor>(results[step].front()); };
    for (const auto& [entry, step] : std::views::enumerate(entries->alone)) {
      if (!is_entry_of(result_of(step), result_of(entries->whole), entries->batch.name(), entry))
        RC_FAIL(fmt::format("entry {} differs in\n{}", entry, text));
    }
  }
}

}  // namespace
}  // namespace dimfuzz
