#include "dimtag/sequence.hpp"

#include <ATen/ops/searchsorted.h>
#include <ATen/ops/where.h>

#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// `taken`, with `fill` where the `index` that it came from is not below `length`, or is negative.
Tensor filled_outside(const Tensor& taken, const Ints& index, const Ints& length, const Tensor& fill) {
  const Dims& dims = taken.dims();
  const at::Tensor is_inside = min(index, length - 1 - index).tensor().raw_as(dims).ge(0);
  return moved_from(taken, at::where(is_inside, taken.raw(), fill.raw_as(dims)), dims);
}

/// How many elements a window holds before the one that it belongs to.
std::int64_t left_reach(const WindowOptions& options) {
  const Dim& window_dim = options.window_dim;
  const auto reach_of = [&](const DimOrInt& side) {
    const Ints reach = Ints::of(side);
    if (!reach.is_static() || reach.value() < 0 || reach.value() >= window_dim.max_size()) {
      fail("a side of the window {} must be static and fit into it", describe(window_dim));
    }
    return reach.value();
  };
  const std::int64_t both = window_dim.max_size() - 1;
  if (!options.window_right) return options.window_left ? reach_of(*options.window_left) : both / 2;
  const std::int64_t left = both - reach_of(*options.window_right);
  if (options.window_left && reach_of(*options.window_left) != left) {
    fail("the two sides of the window {} must add up to {}", describe(window_dim), both);
  }
  return left;
}

Ints stride_of(const WindowOptions& options) {
  Ints stride = options.stride_tensor ? Ints::of(*options.stride_tensor) : options.stride;
  if (stride.varies() || stride.value() < 1)
    fail("windows along {} need one stride above 0", describe(options.spatial_dim));
  return stride;
}

Dim dim_of_windows(const WindowOptions& options, const Ints& stride) {
  const Dim& axis = options.spatial_dim;
  const bool is_same = options.padding == WindowPadding::same;
  if (is_same && stride.is_static() && stride.value() == 1) return axis;
  const Ints starts = is_same ? Ints::of(axis) : max(Ints::of(axis) - options.window_dim.max_size() + 1, 0);
  return ceil_div(starts, stride.value()).to_dim(axis.name() + ":windows");
}

void require_repeats(const Tensor& repeats, const Dim& axis) {
  require_axes(repeats, chained(axis.dependencies(), {axis}));
  for (const Dim& dim : repeats.dims()) {
    if (has(dim.dependencies(), axis)) {
      fail("the repeats along {} cannot vary over {}, which depends on it", describe(axis), describe(dim));
    }
  }
  if (Ints::of(repeats).any_negative()) fail("one of the repeats along {} is negative", describe(axis));
}

/// `direction` is 1 to look ahead and -1 to look back.
Tensor shift(const Tensor& source, const ShiftOptions& options, std::int64_t direction) {
  const Dim& axis = options.axis;
  require_axes(source, {axis});
  if (options.amount < 0) fail("cannot shift {} by {}", describe(axis), options.amount);
  const Tensor fill = as_tensor(options.pad_value, source.dtype());
  if (!has_all(without(source.dims(), {axis}), fill.dims())) {
    fail("a value over {} cannot pad {} of {}", describe(fill.dims()), describe(axis),
         describe(source.dims()));
  }
  const Ints index = Ints::positions(axis) + direction * std::min(options.amount, axis.max_size());
  return filled_outside(take(source, axis, index), index, Ints::lengths(axis, source.dims()), fill);
}

}  // namespace

TensorAndDim window(const Tensor& source, const WindowOptions& options) {
  const Dim& axis = options.spatial_dim;
  const Dim& window_dim = options.window_dim;
  require_axes(source, {axis});
  require_distinct(chained(source.dims(), {window_dim}));
  if (!window_dim.is_static() || window_dim.max_size() == 0) {
    fail("the window {} must be static and not empty", describe(window_dim));
  }

  const Ints stride = stride_of(options);
  const Dim made = dim_of_windows(options, stride);
  const Dim dim = options.out_spatial_dim.value_or(made);
  require_same_sizes(dim, made);
  require_distinct(chained(without(source.dims(), {axis}), {dim, window_dim}));
  const Ints offsets = Ints::positions(dim) * stride + Ints::positions(window_dim);
  if (options.padding == WindowPadding::valid) return {take(source, axis, offsets, dim), dim};
  const Ints index = offsets - left_reach(options);
  const Ints length = Ints::lengths(axis, options.use_mask ? source.dims() : Dims{});
  const Tensor fill = as_tensor(options.pad_value.value_or(0), source.dtype());
  return {filled_outside(take(source, axis, index, dim), index, length, fill), dim};
}

TensorAndDim cum_concat_step(const Tensor& source, const CumConcatOptions& options) {
  const auto& [prev_accum, axis, out_spatial_dim] = options;
  require_axes(prev_accum, {axis});
  const Dims others = without(prev_accum.dims(), {axis});
  if (!has_all(others, source.dims()) || !has_all(source.dims(), others)) {
    fail("a step along {} must be over {}, not {}", describe(axis), describe(others),
         describe(source.dims()));
  }
  const Dim step(1, {.name = "step"});
  return concat({{prev_accum, axis}, {expand_dim(source, step), step}}, {.out_dim = out_spatial_dim});
}

TensorAndDim repeat(const Tensor& values, const RepeatOptions& options) {
  const auto& [axis, given, out_spatial_dim, max_len_factor] = options;
  require_axes(values, {axis});
  const Tensor repeats = max_len_factor ? limit_repeats(given, {axis, *max_len_factor}) : given;
  require_repeats(repeats, axis);
  const Dims rows = without(repeats.dims(), {axis});
  const at::Tensor counts = Tensor(with_padding(repeats, 0), repeats.dims()).raw_as(chained(rows, {axis}));
  const Dim dim = Ints::of(Tensor(counts.sum(-1), rows)).to_dim(axis.name() + ":repeated");

  // A position belongs to the first element whose run ends behind it.
  const Dims dims = chained(rows, {dim});
  const at::Tensor positions = expanded(Ints::positions(dim).tensor(), dims).contiguous();
  const at::Tensor index =
      at::searchsorted(counts.cumsum(-1).contiguous(), positions, /*out_int32=*/false, /*right=*/true);
  return with_out_dim(take(values, axis, Ints::of(Tensor(index, dims)), dim), dim, out_spatial_dim);
}

Tensor limit_repeats(const Tensor& repeats, const LimitOptions& options) {
  const auto& [axis, factor] = options;
  require_repeats(repeats, axis);
  if (!(factor >= 1))
    fail("the repeats along {} cannot be limited to a factor of {}", describe(axis), factor);
  const std::int64_t along = repeats.axis_of(axis);
  const at::Tensor counts = with_padding(repeats, 0).to(at::kDouble);
  const at::Tensor firsts = counts.clamp_max(1);
  const at::Tensor extras = counts.sub(firsts);
  const at::Tensor wanted = extras.sum(along, /*keepdim=*/true);
  const at::Tensor room = axis.sizes()
                              .raw_as(repeats.dims())
                              .to(at::kDouble)
                              .mul(factor)
                              .sub(firsts.sum(along, /*keepdim=*/true));
  const at::Tensor granted = extras.mul(room.minimum(wanted)).div(wanted.clamp_min(1)).floor();
  return {granted.add(firsts).to(repeats.dtype()), repeats.dims()};
}

TensorAndDim expand_make_non_empty(const Tensor& source, const Dim& axis, const std::optional<Dim>& out_dim) {
  const std::int64_t along = source.axis_of(axis);
  if (axis.max_size() > 0) return {source, axis};
  const Dim dim = (Ints::of(axis) + 1).to_dim(axis.name() + ":non_empty");
  const at::Tensor raw = resized(source.raw(), along, dim.max_size());
  return with_out_dim(moved_from(source, raw, spliced(source.dims(), axis, {dim}), dim), dim, out_dim);
}

Tensor shift_left(const Tensor& source, const ShiftOptions& options) { return shift(source, options, 1); }

Tensor shift_right(const Tensor& source, const ShiftOptions& options) { return shift(source, options, -1); }

Tensor reverse_sequence(const Tensor& source, const ReverseOptions& options) {
  const Dim& axis = options.axis;
  const Ints length = Ints::lengths(axis, options.handle_dynamic_dims ? source.dims() : Dims{});
  return take(source, axis, length - 1 - Ints::positions(axis));
}

}  // namespace dimtag
