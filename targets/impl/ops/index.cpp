#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_index(Entries& entries) {
  BIND("gather", dt::gather(arg.tensor("source"), {.indices = arg.get<IntOrTensor>("indices"),
                                                   .axis = arg.maybe<dt::Dim>("axis"),
                                                   .clip_to_valid = arg.flag("clip_to_valid")}));
  BIND("slice", dt::slice(arg.tensor("source"), {.axis = arg.dim("axis"),
                                                 .start = arg.maybe<dt::Amount>("start"),
                                                 .end = arg.maybe<dt::Amount>("end"),
                                                 .step = arg.maybe<dt::Amount>("step"),
                                                 .size = arg.maybe<dt::Amount>("size"),
                                                 .out_dim = arg.maybe<dt::Dim>("out_dim")}));
  BIND("slice_update", dt::slice_update(arg.tensor("target"), arg.tensor("value"),
                                        {.axis = arg.dim("axis"), .start = arg.tensor("start")}));
  BIND("set_sparse_dim", dt::set_sparse_dim(arg.tensor("source"), arg.dim("sparse_dim")));
  BIND("smooth_one_hot", dt::smooth_one_hot(arg.tensor("source"), arg.operand("label_prob")));
  BIND("one_hot", dt::one_hot(arg.tensor("source")));
  BIND("sparse_to_dense",
       dt::sparse_to_dense(arg.get<IntOrTensor>("labels"), {.label_value = arg.operand("label_value"),
                                                            .other_value = arg.operand("other_value"),
                                                            .axis = arg.maybe<dt::Dim>("axis")}));

  PART(scatter_mode, dt::ScatterMode,
       arg.choice<dt::ScatterMode>("mode", {{"sum", dt::ScatterMode::sum},
                                            {"max", dt::ScatterMode::max},
                                            {"min", dt::ScatterMode::min},
                                            {"mean", dt::ScatterMode::mean},
                                            {"logsumexp", dt::ScatterMode::logsumexp},
                                            {"logmeanexp", dt::ScatterMode::logmeanexp},
                                            {"argmax", dt::ScatterMode::argmax}}));
  BIND("scatter",
       dt::scatter(arg.tensor("source"), {.indices = arg.tensor("indices"),
                                          .indices_dims = arg.dims("indices_dim"),
                                          .mode = scatter_mode(arg),
                                          .fill_value = arg.maybe<dt::Operand>("fill_value"),
                                          .out_dims = arg.maybe<dt::Dims>("out_dim"),
                                          .use_mask = arg.maybe<bool>("use_mask").value_or(true)}));
  BIND("scatter_mean", dt::scatter(arg.tensor("source"), {.indices = arg.tensor("indices"),
                                                          .indices_dims = arg.dims("indices_dim"),
                                                          .mode = dt::ScatterMode::mean,
                                                          .fill_value = arg.maybe<dt::Operand>("fill_value"),
                                                          .out_dims = arg.maybe<dt::Dims>("out_dim")}));
  BIND("scatter_logsumexp",
       dt::scatter(arg.tensor("source"), {.indices = arg.tensor("indices"),
                                          .indices_dims = arg.dims("indices_dim"),
                                          .mode = dt::ScatterMode::logsumexp,
                                          .fill_value = arg.maybe<dt::Operand>("fill_value"),
                                          .out_dims = arg.maybe<dt::Dims>("out_dim")}));
  BIND("scatter_logmeanexp",
       dt::scatter(arg.tensor("source"), {.indices = arg.tensor("indices"),
                                          .indices_dims = arg.dims("indices_dim"),
                                          .mode = dt::ScatterMode::logmeanexp,
                                          .fill_value = arg.maybe<dt::Operand>("fill_value"),
                                          .out_dims = arg.maybe<dt::Dims>("out_dim")}));
  BIND("scatter_argmax",
       dt::scatter(arg.tensor("source"), {.indices = arg.tensor("indices"),
                                          .indices_dims = arg.dims("indices_dim"),
                                          .mode = dt::ScatterMode::argmax,
                                          .fill_value = arg.maybe<dt::Operand>("invalid_idx"),
                                          .out_dims = arg.maybe<dt::Dims>("out_dim")}));
  BIND("scatter_count",
       dt::scatter_count(arg.tensor("indices"), {.indices_dims = arg.dims("indices_dim"),
                                                 .out_dims = arg.maybe<dt::Dims>("out_dim"),
                                                 .fill_value = arg.maybe<Int>("fill_value").value_or(0)}));
}

}  // namespace dimfuzz::impl
