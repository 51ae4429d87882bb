#include "generate/recipes/shape_inputs.hpp"

#include "edit/edit.hpp"

namespace dimfuzz {

using namespace reference;

Dim draw_static_dim(Draft& draft, std::int64_t size, const Dims& taken) {
  Dims known = draft.dims() - taken;
  std::erase_if(known, [&](const Dim& dim) { return !dim.is_static() || dim.largest() != size; });
  return known.empty() || draft.choices.happens(odds.evenly) ? copy_of(draft, Dim(size))
                                                             : draft.choices.pick(known);
}

Dim draw_dim_beside(Draft& draft, const Dims& dims) {
  const Dims others = draw_superset(draft, dims, 1) - dims;
  require(!others.empty(), "the dims are large");
  return nesting_order(others).front();
}

Term draw_with_feature_dim(Draft& draft, const Dims& rows, const Dim& feature, DType dtype) {
  require(!draft.has_batch_dim(), "a library may let no batch dim be a feature dim");
  const Operand model = draw_tensor_over(draft, rows | Dims{feature}, dtype);
  Step step = draft.program().steps.at(definition_of(draft.program(), model.name.as<Name>().text));
  require(step.op == "tensor", "only a literal can be given a feature dim");
  step.results.clear();
  step.erase("sparse_dim");
  step.set("feature_dim", name_of(feature));
  draft.add(std::move(step));
  return draft.result();
}

Term draw_frame(Draft& draft, const Tensor& model, const Dims& dims) {
  const std::optional<Dim>& classes = model.type().sparse_dim;
  if (!classes) return draw_tensor_over(draft, dims, model.dtype()).name;
  Choices bulk = draft.choices.branch();
  const auto label = [&](const Point& at) {
    return Number::of_int(model.dtype(), bulk.below(std::max<std::int64_t>(classes->size(at), 1)));
  };
  return draw_literal(draft, tabulate({dims, model.dtype(), classes}, label)).name;
}

}  // namespace dimfuzz
