#include "lang/ops/family.hpp"

namespace dimfuzz::ops {
namespace {

void declare_scatters(Family& family) {
  const Parameter source = operand("source", DTypes::numeric);
  const Parameter indices{"indices", {batched_tensor}};
  const Parameter indices_dim{"indices_dim", {axis, axes}};
  const Parameter fill_value = optional("fill_value", {number});
  const Parameter out_dims = result_dims("out_dim", {dim, dims});
  family.op("scatter", {source},
            {indices, indices_dim,
             one_of("mode", {"sum", "max", "min", "mean", "logsumexp", "logmeanexp", "argmax"}, Term{"sum"}),
             fill_value, out_dims, masking()});
  for (const char* name : {"scatter_mean", "scatter_logsumexp", "scatter_logmeanexp"}) {
    family.op(name, {operand("source", DTypes::floating)}, {indices, indices_dim, fill_value, out_dims});
  }
  family
      .op("scatter_argmax", {source},
          {indices, {"indices_dim", {axis}}, {"invalid_idx", {negative, natural}, Term{-1}}, out_dim()})
      .has_gradient = false;
  family.op("scatter_count", {},
            {indices, {"indices_dim", {dim, dims}}, out_dims, optional("fill_value", {natural, negative})});
}

}  // namespace

void declare_index(Family family) {
  family
      .op("gather", {operand("source")},
          {{"indices", {batched_tensor, scalar_tensor, natural}},
           optional("axis", {axis}),
           toggle("clip_to_valid", false)})
      .picks_entries = true;
  const std::vector bound{natural, negative, scalar_tensor, batched_tensor, dim};
  family.op("slice", {operand("source")},
            {{"axis", {axis}},
             optional("start", bound),
             optional("end", bound),
             optional("step", {natural, scalar_tensor}),
             optional("size", {natural, scalar_tensor, batched_tensor, dim}),
             out_dim()},
            with_dim());
  family.op("slice_update", {operand("target"), operand("value")},
            {{"axis", {axis}}, {"start", {scalar_tensor}}});
  declare_scatters(family);
  family.op("one_hot", {operand("source")}).has_gradient = false;
  family.op("sparse_to_dense", {{"labels", {tensor, natural}}},
            {{"label_value", {number, tensor}}, {"other_value", {number, tensor}}, optional("axis", {dim})});
  family.op("smooth_one_hot", {operand("source", DTypes::integer)},
            {{.name = "label_prob", .forms = {fraction, tensor}, .dtypes = DTypes::floating}});
  family.op("set_sparse_dim", {operand("source"), {"sparse_dim", {dim}}}).has_gradient = false;
}

}  // namespace dimfuzz::ops
