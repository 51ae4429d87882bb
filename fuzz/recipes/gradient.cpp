#include <algorithm>

#include "fuzz/call.hpp"
#include "reference/tape.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// `y` is mostly the latest result that a gradient flows through, and `x` a literal that it stems from.
void gradient(CallDraft& call) {
  Draft& draft = call.draft;
  const auto is_constant = [](const Operand& operand) { return operand.value.provenance.origin == nullptr; };
  if (std::ranges::all_of(draft.tensors(), is_constant)) draw_tensor(draft, DTypes::floating, 0);
  std::vector<Operand> tracked = draft.tensors();
  std::erase_if(tracked, is_constant);
  require(!tracked.empty(), "nothing requires a gradient");
  const Operand y = draft.choices.one_in(4) ? draft.choices.pick(tracked) : tracked.back();

  std::vector<const Origin*> literals = lineage(y.value);
  std::erase_if(literals, [](const Origin* origin) { return origin->step.op != "tensor"; });
  const std::string& x = draft.choices.pick(literals)->step.results.front();
  require(draft.scope().contains(x), "{} was dropped", x);
  call.lead_with("y", y);
  call.set("x", named(x));
  // With equal weights, many faults cancel.
  if (draft.choices.one_in(4)) return;
  const Dims dims = draft.choices.one_in(4) ? draw_subset(draft, y.dims()) : y.dims();
  call.set("seed", draw_tensor_over(draft, dims, y.value.dtype()).name);
}

}  // namespace

void gradient_recipes(Recipes& recipes) { recipes["gradient"] = gradient; }

}  // namespace dimfuzz
