#include "dimtag/index.hpp"

#include "dimtag/elementwise.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

Dim gather_axis(const GatherOptions& options) {
  if (options.axis) return *options.axis;
  const auto* indices = std::get_if<Tensor>(&options.indices);
  if (indices == nullptr || !indices->sparse_dim())
    fail("gather needs an axis, or indices with a sparse_dim");
  return *indices->sparse_dim();
}

bool is_absent_or(const std::optional<Amount>& amount, std::int64_t value) {
  const auto* given = amount ? std::get_if<std::int64_t>(&*amount) : &value;
  return given != nullptr && *given == value;
}

/// A bound as a position from the front, which may lie beyond the end.
Ints position_of(const Amount& bound, const Ints& lengths, const Dim& axis) {
  Ints position = Ints::of(bound);
  if (!position.any_negative()) return position;
  if (std::holds_alternative<Tensor>(bound))
    fail("a tensor that bounds a slice of {} is negative", describe(axis));
  return max(lengths + position, 0);
}

Ints step_of(const SliceOptions& options) {
  const Ints step = Ints::of(options.step.value_or(1));
  if (step.varies() || step.value() < 1) fail("a slice of {} needs one step above 0", describe(options.axis));
  return step;
}

void require_within(const Ints& bound, const Dims& others, const Dim& axis) {
  if (!has_all(others, bound.dims())) {
    fail("a slice of {} cannot vary over {}", describe(axis), describe(without(bound.dims(), others)));
  }
}

/// The dim of a slice by `size`, where each sequence has `room` elements from its start on.
Dim sized_dim(const SliceOptions& options, const Ints& room, const Dims& others) {
  if (options.end || options.step) fail("a slice of {} by size takes no end or step", describe(options.axis));
  const auto* given = std::get_if<Dim>(&*options.size);
  const Ints size = given != nullptr ? Ints::lengths(*given, others) : Ints::of(*options.size);
  require_within(size, others, options.axis);
  const Dim dim = given != nullptr ? *given : size.to_dim(options.axis.name() + ":slice");
  if ((room - size).any_negative(others)) {
    fail("{} reaches beyond a sequence of {}", describe(dim), describe(options.axis));
  }
  return dim;
}

}  // namespace

Tensor gather(const Tensor& source, const GatherOptions& options) {
  const Dim axis = gather_axis(options);
  require_axes(source, {axis});
  const Ints index = Ints::of(options.indices);
  const Dims dims = united(index.dims(), common(source.dims(), axis.dependencies()));
  const Ints last = Ints::lengths(axis, dims) - 1;
  if (options.clip_to_valid) {
    if (Ints(axis.max_size() - 1).any_negative(dims))
      fail("cannot clip into {}, which is empty", describe(axis));
    return take(source, axis, min(index, last));
  }
  if (index.any_negative(dims) || (last - max(index, 0)).any_negative(dims)) {
    fail("an index over {} lies outside its sequence of {}", describe(index.dims()), describe(axis));
  }
  return take(source, axis, index);
}

TensorAndDim slice(const Tensor& source, const SliceOptions& options) {
  const Dim& axis = options.axis;
  const std::int64_t along = source.axis_of(axis);
  if (is_absent_or(options.start, 0) && is_absent_or(options.step, 1) && !options.end && !options.size) {
    return with_out_dim(source, axis, options.out_dim);
  }

  const Amount first = options.start.value_or(0);
  const Dims others = without(united(source.dims(), Ints::of(first).dims()), {axis});
  const auto room_in = [&](const Ints& lengths) {
    const Ints end = options.end ? min(position_of(*options.end, lengths, axis), lengths) : lengths;
    return max(end - position_of(first, lengths, axis), 0);
  };
  // The source may lack dims that the axis depends on. The new dim's sizes still follow the axis's own.
  const Ints lengths = Ints::lengths(axis, source.dims());
  const Ints start = position_of(first, lengths, axis);
  const Ints room = room_in(lengths);
  require_within(room, others, axis);
  const Ints step = step_of(options);
  const Dim dim = options.size ? sized_dim(options, room, others)
                               : ceil_div(room_in(Ints::of(axis)), step).to_dim(axis.name() + ":slice");
  require_distinct(chained(others, {dim}));

  if (start.varies()) {
    return with_out_dim(take(source, axis, start + Ints::positions(dim) * step, dim), dim, options.out_dim);
  }
  // A larger step picks the same elements, but could overflow the stride.
  const std::int64_t stride = std::min(step.value(), axis.max_size() + 1);
  const at::Tensor raw =
      resized(source.raw().slice(along, start.value(), std::nullopt, stride), along, dim.max_size());
  return with_out_dim(moved_from(source, raw, spliced(source.dims(), axis, {dim}), dim), dim,
                      options.out_dim);
}

Tensor sparse_to_dense(const std::variant<std::int64_t, Tensor>& labels,
                       const SparseToDenseOptions& options) {
  const auto* tensor = std::get_if<Tensor>(&labels);
  const Tensor given = tensor != nullptr ? *tensor : Ints::of(labels).tensor();
  if (given.dtype() != at::kBool) require_dtype(given, Takes::ints, "labels");
  const std::optional<Dim> axis = options.axis ? options.axis : given.sparse_dim();
  if (!axis) fail("labels over {} need an axis or a sparse_dim", describe(given.dims()));
  const Dims dims = chained(given.dims(), {*axis});
  require_distinct(dims);
  const at::Tensor hits = given.raw_as(dims).eq(Ints::positions(*axis).tensor().raw());
  return where(computed_from(given, hits, dims), options.label_value, options.other_value);
}

Tensor one_hot(const Tensor& source) {
  return sparse_to_dense(source, {.label_value = 1.0, .other_value = 0.0});
}

}  // namespace dimtag
