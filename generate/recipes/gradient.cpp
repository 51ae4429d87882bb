#include <algorithm>

#include "generate/call.hpp"
#include "reference/tape.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr std::size_t max_inputs = 2;

/// `y` is mostly the latest result that a gradient flows through, and each `x` a literal that it stems from.
void gradient(CallDraft& call) {
  Draft& draft = call.draft;
  const auto is_constant = [](const Operand& operand) { return operand.value.provenance.origin == nullptr; };
  if (std::ranges::all_of(draft.tensors(), is_constant)) draw_tensor(draft, DTypes::floating, 0);
  std::vector<Operand> tracked = draft.tensors();
  std::erase_if(tracked, is_constant);
  require(!tracked.empty(), "nothing requires a gradient");
  const Operand y = draft.choices.one_in(4) ? draft.choices.pick(tracked) : tracked.back();

  std::vector<const RecordedStep*> literals = lineage(y.value);
  std::erase_if(literals, [](const RecordedStep* origin) { return origin->step.op != "tensor"; });
  Term::List xs;
  for (const RecordedStep* literal : draft.choices.shuffled(literals)) {
    const std::string& x = literal->step.results.front();
    if (xs.size() < max_inputs && draft.scope().contains(x)) xs.push_back(named(x));
  }
  require(!xs.empty(), "the inputs were dropped");
  call.set_main_operand("y", y);
  // With equal weights, many faults cancel.
  if (!draft.choices.one_in(4)) {
    const Dims dims = draft.choices.one_in(4) ? draw_subset(draft, y.dims()) : y.dims();
    call.set("seed", draw_tensor_over(draft, dims, y.value.dtype()).name);
  }
  // Each operand has backward code of its own, and asking for one more costs no new literal.
  for (const Term& x : xs) {
    call.set("x", x);
    call.add();
  }
}

}  // namespace

void gradient_recipes(Recipes& recipes) { recipes["gradient"] = gradient; }

}  // namespace dimfuzz
