#include "dimtag/reduce.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

ReduceOptions over_axes(Args c) { return {.axes = c.dims("axis"), .use_mask = c.flag("use_mask")}; }

ReduceMode mode_of(Args c) {
  using enum ReduceMode;
  return c.choice<ReduceMode>("mode", {{"sum", sum},
                                       {"mean", mean},
                                       {"max", max},
                                       {"min", min},
                                       {"logsumexp", logsumexp},
                                       {"any", any},
                                       {"all", all},
                                       {"argmax", argmax},
                                       {"argmin", argmin}});
}

Binding reduction(Tensor (*op)(const Tensor&, const ReduceOptions&)) {
  return [op](Args c) { return op(c.tensor("source"), over_axes(c)); };
}

Binding along_axis(Tensor (*op)(const Tensor&, const AxisOptions&)) {
  return [op](Args c) { return op(c.tensor("a"), {.axis = c.dim("axis"), .use_mask = c.flag("use_mask")}); };
}

}  // namespace

void bind_reduce(Bindings& ops) {
  ops["reduce_sum"] = reduction(reduce_sum);
  ops["reduce_mean"] = reduction(reduce_mean);
  ops["reduce_max"] = reduction(reduce_max);
  ops["reduce_min"] = reduction(reduce_min);
  ops["reduce_any"] = reduction(reduce_any);
  ops["reduce_all"] = reduction(reduce_all);
  ops["reduce_logsumexp"] = reduction(reduce_logsumexp);
  ops["reduce_logmeanexp"] = reduction(reduce_logmeanexp);
  ops["reduce_argmax"] = reduction(reduce_argmax);
  ops["reduce_argmin"] = reduction(reduce_argmin);
  ops["reduce"] = [](Args c) { return reduce(c.tensor("source"), mode_of(c), over_axes(c)); };
  ops["reduce_out"] = [](Args c) {
    return reduce_out(c.tensor("source"), mode_of(c),
                      {.num_pieces = c.get<std::int64_t>("num_pieces"), .out_dim = c.out_dim()});
  };
  ops["softmax"] = along_axis(softmax);
  ops["log_softmax"] = along_axis(log_softmax);
  ops["cumsum"] = [](Args c) { return cumsum(c.tensor("source"), c.dim("spatial_dim")); };
  ops["matmul"] = [](Args c) {
    return matmul(c.tensor("a"), c.tensor("b"), {.axes = c.dims("reduce"), .use_mask = c.flag("use_mask")});
  };
}

}  // namespace dimfuzz::impl
