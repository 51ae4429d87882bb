#include "fuzz/call.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Both operands have the reduced dims.
void matmul(CallDraft& call) {
  call["reduce"];
  const Dims shared = call.values().dims("reduce") | draw_subset(call.draft, call.lead().dims());
  const Dims dims = draw_superset(call.draft, shared, call.draft.choices.below(3));
  call.set("b", draw_tensor_over(call.draft, dims, call.lead().value.dtype()).name);
}

}  // namespace

void reduce_recipes(Recipes& recipes) { recipes["matmul"] = matmul; }

}  // namespace dimfuzz
