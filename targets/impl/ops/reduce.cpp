#include "dimtag/reduce.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

Binding reduction(Tensor (*op)(const Tensor&, const ReduceOptions&)) {
  return [op](Args c) {
    return op(c.tensor("source"), {.axes = c.dims("axis"), .use_mask = c.flag("use_mask")});
  };
}

Binding along_axis(Tensor (*op)(const Tensor&, const AxisOptions&), std::string_view source) {
  return [op, source](Args c) {
    return op(c.tensor(source), {.axis = c.dim("axis"), .use_mask = c.flag("use_mask")});
  };
}

}  // namespace

void bind_reduce(Bindings& ops) {
  ops["reduce_sum"] = reduction(reduce_sum);
  ops["reduce_mean"] = reduction(reduce_mean);
  ops["reduce_max"] = reduction(reduce_max);
  ops["reduce_min"] = reduction(reduce_min);
  ops["reduce_any"] = reduction(reduce_any);
  ops["reduce_all"] = reduction(reduce_all);
  ops["reduce_argmax"] = along_axis(reduce_argmax, "source");
  ops["softmax"] = along_axis(softmax, "a");
  ops["matmul"] = [](Args c) {
    return matmul(c.tensor("a"), c.tensor("b"), {.axes = c.dims("reduce"), .use_mask = c.flag("use_mask")});
  };
}

}  // namespace dimfuzz::impl
