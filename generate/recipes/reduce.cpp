#include "generate/call.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Both operands have the reduced dims.
void matmul(CallDraft& call) {
  call["reduce"];
  const Dims shared = call.values().dims("reduce") | draw_subset(call.draft, call.main_operand().dims());
  const Dims dims = draw_superset(call.draft, shared, call.draft.choices.below(3));
  call.set("b", draw_tensor_over(call.draft, dims, call.main_operand().value.dtype()).name);
}

DTypes dtypes_of_mode(CallDraft& call) {
  return schema_of("reduce_" + call["mode"].as<std::string>())["source"].dtypes;
}

/// The `feature_dim` is a multiple of `num_pieces`.
void reduce_out(CallDraft& call) {
  Draft& draft = call.draft;
  const std::int64_t runs = draw_size(draft, draft.choices);
  const Dim features = copy_of(draft, Dim(runs * call["num_pieces"].as<std::int64_t>()));
  call.set_main_operand("source", draw_with_features(draft, features, dtypes_of_mode(call)));
  if (draft.uses(Habit::out_dim)) call.set("out_dim", name_of(draw_twin(draft, Dim(runs))));
}

}  // namespace

void reduce_recipes(Recipes& recipes) {
  recipes["matmul"] = matmul;
  recipes["reduce"] = [](CallDraft& call) { call.require_dtypes(dtypes_of_mode(call)); };
  recipes["reduce_out"] = reduce_out;
}

}  // namespace dimfuzz
