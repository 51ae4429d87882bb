#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_reduce(Entries& entries) {
  PART(over_axes, dt::ReduceOptions, {.axes = arg.dims("axis"), .use_mask = arg.flag("use_mask")});
  BIND("reduce_sum", dt::reduce_sum(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_mean", dt::reduce_mean(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_max", dt::reduce_max(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_min", dt::reduce_min(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_any", dt::reduce_any(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_all", dt::reduce_all(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_logsumexp", dt::reduce_logsumexp(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_logmeanexp", dt::reduce_logmeanexp(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_argmax", dt::reduce_argmax(arg.tensor("source"), over_axes(arg)));
  BIND("reduce_argmin", dt::reduce_argmin(arg.tensor("source"), over_axes(arg)));

  PART(reduce_mode, dt::ReduceMode,
       arg.choice<dt::ReduceMode>("mode", {{"sum", dt::ReduceMode::sum},
                                           {"mean", dt::ReduceMode::mean},
                                           {"max", dt::ReduceMode::max},
                                           {"min", dt::ReduceMode::min},
                                           {"logsumexp", dt::ReduceMode::logsumexp},
                                           {"any", dt::ReduceMode::any},
                                           {"all", dt::ReduceMode::all},
                                           {"argmax", dt::ReduceMode::argmax},
                                           {"argmin", dt::ReduceMode::argmin}}));
  BIND("reduce", dt::reduce(arg.tensor("source"), reduce_mode(arg), over_axes(arg)));
  BIND("reduce_out",
       dt::reduce_out(arg.tensor("source"), reduce_mode(arg),
                      {.num_pieces = arg.get<Int>("num_pieces"), .out_dim = arg.maybe<dt::Dim>("out_dim")}));

  BIND("softmax", dt::softmax(arg.tensor("a"), {.axis = arg.dim("axis"), .use_mask = arg.flag("use_mask")}));
  BIND("log_softmax",
       dt::log_softmax(arg.tensor("a"), {.axis = arg.dim("axis"), .use_mask = arg.flag("use_mask")}));
  BIND("cumsum", dt::cumsum(arg.tensor("source"), arg.dim("spatial_dim")));
  BIND("matmul", dt::matmul(arg.tensor("a"), arg.tensor("b"),
                            {.axes = arg.dims("reduce"), .use_mask = arg.flag("use_mask")}));
}

}  // namespace dimfuzz::impl
