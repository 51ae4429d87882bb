#include "dimtag/index.hpp"

#include "dimtag/elementwise.hpp"
#include "dimtag/fill.hpp"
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

Tensor smooth_one_hot(const Tensor& source, const Operand& label_prob) {
  const std::optional<Dim>& classes = source.sparse_dim();
  if (!classes || classes->is_ragged() || classes->max_size() < 2) {
    fail("labels over {} need a sparse_dim of two classes or more", describe(source.dims()));
  }
  const auto* given = std::get_if<Tensor>(&label_prob);
  const Tensor share = as_tensor(label_prob, given != nullptr ? given->dtype() : at::kFloat);
  require_dtype(share, Takes::floats, "a probability");
  require_axes(source, share.dims());
  const Tensor rest(share.raw().sub(1).div(1 - classes->max_size()), share.dims());
  return sparse_to_dense(source, {.label_value = share, .other_value = rest});
}

Tensor set_sparse_dim(const Tensor& source, const Dim& sparse_dim) {
  if (source.raw().is_floating_point()) fail("indices into {} cannot be floats", describe(sparse_dim));
  return {source.raw(), source.dims(), {.sparse_dim = sparse_dim}};
}

Tensor scatter_count(const Tensor& indices, const CountOptions& options) {
  return scatter(ones(indices.dims(), {.dtype = at::kInt}), {.indices = indices,
                                                             .indices_dims = options.indices_dims,
                                                             .fill_value = options.fill_value,
                                                             .out_dims = options.out_dims});
}

Tensor slice_update(const Tensor& target, const Tensor& value, const UpdateOptions& options) {
  const Dim& axis = options.axis;
  const std::int64_t along = target.axis_of(axis);
  const Ints start = Ints::of(options.start);
  if (start.varies() || start.value() < 0 || start.value() >= axis.max_size())
    fail("an update needs one index into {}", describe(axis));
  const at::Tensor frame = expanded(as_tensor(value, target.dtype()), without(target.dims(), {axis}));
  return moved_from(target, target.raw().select_scatter(frame, along, start.value()), target.dims());
}

}  // namespace dimtag
