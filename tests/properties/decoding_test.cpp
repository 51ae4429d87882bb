// Step-by-step decoding equals the whole sequence.
#include <ranges>

#include "generate/recipes/module_use.hpp"
#include "reference/evaluate.hpp"
#include "tests/properties/samples.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// What a target held when the case ended.
Scope scope_of(const Case& program, const Verdict& verdict) {
  Scope scope;
  for (const auto& [step, results] : std::views::zip(program.steps, verdict.held)) {
    for (const auto& [name, held] : std::views::zip(step.results, results)) scope.emplace(name, held.value);
  }
  return scope;
}

RC_GTEST_PROP(Impl, DecodesStepByStepAsTheWholeSequence, (std::uint64_t seed)) {
  Choices choices(seed);
  const Ops ops;
  Draft draft(choices, ops);
  const std::string_view name = choices.pick({"LSTM", "CausalSelfAttention", "RotaryPosCausalSelfAttention",
                                              "RelPosCausalSelfAttention", "TransformerDecoder"});
  std::optional<Decoding> decoding;
  RC_PRE(draft.attempt([&] { decoding = add_module(draft, name).add_decoding(); }));
  const Case& program = draft.program();
  RC_LOG() << print(program);

  const Verdict verdict = on_impl(program);
  for (const Failure& failure : verdict.failures) RC_FAIL(failure.detail);
  const Scope scope = scope_of(program, verdict);
  const auto result_of = [&](std::size_t step) { return std::get<Tensor>(verdict.held[step].at(0).value); };
  const Tensor whole = result_of(decoding->whole);
  const Dim time = std::get<Dim>(scope.at(decoding->time.name()));
  RC_ASSERT(std::ssize(decoding->frames) == time.largest());

  // The reference only says how far rounding may move each of the two.
  const auto bounds = std::get<Tensor>(evaluate(program.steps[decoding->whole], scope).front());
  for_each_point(whole.dims(), {}, [&](const Point& at) {
    if (!bounds[at].specified()) return;
    const Number stepped = result_of(decoding->frames[at[time]])[at];
    RC_ASSERT(stepped.specified() && std::abs(stepped.real() - whole[at].real()) <= 2 * bounds[at].error());
  });
}

}  // namespace
}  // namespace dimfuzz
