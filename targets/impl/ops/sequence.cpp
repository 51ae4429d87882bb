#include "dimtag/sequence.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

WindowPadding window_padding(Args c) {
  return c.choice<WindowPadding>("padding", {{"same", WindowPadding::same}, {"valid", WindowPadding::valid}});
}

Binding shift(Tensor (*op)(const Tensor&, const ShiftOptions&)) {
  return [op](Args c) {
    return op(c.tensor("source"), {.axis = c.dim("axis"),
                                   .pad_value = c.operand("pad_value"),
                                   .amount = c.get<std::int64_t>("amount")});
  };
}

}  // namespace

void bind_sequence(Bindings& ops) {
  ops["window"] = [](Args c) {
    return window(c.tensor("source"), {.spatial_dim = c.dim("spatial_dim"),
                                       .window_dim = c.dim("window_dim"),
                                       .window_right = c.maybe<DimOrInt>("window_right"),
                                       .window_left = c.maybe<DimOrInt>("window_left"),
                                       .padding = window_padding(c),
                                       .pad_value = c.maybe<Operand>("pad_value"),
                                       .stride = c.get<std::int64_t>("stride"),
                                       .use_mask = c.maybe<bool>("use_mask").value_or(true)});
  };
  ops["cum_concat_step"] = [](Args c) {
    return cum_concat_step(c.tensor("source"), {.prev_accum = c.tensor("prev_accum"),
                                                .axis = c.dim("axis"),
                                                .out_spatial_dim = c.maybe<Dim>("out_spatial_dim")});
  };
  ops["repeat"] = [](Args c) {
    return repeat(c.tensor("values"), {.in_spatial_dim = c.dim("in_spatial_dim"),
                                       .repeats = c.tensor("repeats"),
                                       .out_spatial_dim = c.maybe<Dim>("out_spatial_dim")});
  };
  ops["shift_left"] = shift(shift_left);
  ops["shift_right"] = shift(shift_right);
  ops["reverse_sequence"] = [](Args c) {
    return reverse_sequence(c.tensor("tensor"),
                            {.axis = c.dim("axis"), .handle_dynamic_dims = c.flag("handle_dynamic_dims")});
  };
}

}  // namespace dimfuzz::impl
