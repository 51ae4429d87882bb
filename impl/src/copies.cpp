#include "dimtag/copies.hpp"

#include <functional>
#include <utility>

#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

std::int64_t from_front(std::int64_t position, const Dims& dims) {
  const std::int64_t rank = std::ssize(dims);
  if (position < -rank || position >= rank) fail("{} has no position {}", describe(dims), position);
  return (position + rank) % rank;
}

}  // namespace

Tensor copy(const Tensor& source) { return moved_from(source, source.raw().clone(), source.dims()); }

Tensor transpose(const Tensor& source, const Dims& order) {
  require_axes(source, order);
  return moved_from(source, source.raw_as(order), order);
}

Tensor move_axis(const Tensor& source, std::int64_t from, std::int64_t to) {
  const Dim& moved = source.dims()[from_front(from, source.dims())];
  Dims order = without(source.dims(), {moved});
  order.insert(order.begin() + from_front(to, source.dims()), moved);
  return transpose(source, order);
}

Tensor swap_axes(const Tensor& source, std::int64_t one, std::int64_t other) {
  Dims order = source.dims();
  std::swap(order[from_front(one, order)], order[from_front(other, order)]);
  return transpose(source, order);
}

Tensor feature_last(const Tensor& source) {
  if (!source.feature_dim()) fail("a tensor over {} has no feature dim", describe(source.dims()));
  return move_axis(source, source.axis_of(*source.feature_dim()), -1);
}

Tensor broadcast_to(const Tensor& source, const Dims& dims) {
  return moved_from(source, expanded(source, dims), dims);
}

Tensor squeeze_all(const Tensor& source, const Dims& axes) {
  return std::ranges::fold_left(axes, source,
                                [](const Tensor& rest, const Dim& axis) { return squeeze(rest, axis); });
}

Tensor stack_along(const std::vector<Tensor>& sources, const Dim& axis) {
  const auto [stacked, count] = stack(sources);
  if (count.max_size() != axis.max_size())
    fail("{} tensors do not fill {}", count.max_size(), describe(axis));
  return moved_from(stacked, stacked.raw(), spliced(stacked.dims(), count, {axis}), axis);
}

TensorAndDims with_new_dims(const Tensor& source, const Dims& dims) {
  require_distinct(dims);
  std::vector<std::optional<Dim>> made(dims.size());
  std::function<Tensor(const Tensor&)> renewed_tensor;
  const auto renewed_dim = [&](const Dim& dim) {
    if (!has(dims, dim)) fail("{} is not among {}", describe(dim), describe(dims));
    std::optional<Dim>& slot = made[std::ranges::find(dims, dim) - dims.begin()];
    const DimOptions labels{dim.name(), dim.kind()};
    if (!slot)
      slot = dim.is_static() ? Dim(dim.max_size(), labels) : Dim(renewed_tensor(dim.sizes()), labels);
    return *slot;
  };
  const auto renewed_dims = [&](Dims list) {
    std::ranges::transform(list, list.begin(), renewed_dim);
    return list;
  };
  renewed_tensor = [&](const Tensor& old) {
    return Tensor(old.raw().detach().clone(), renewed_dims(old.dims()),
                  {old.sparse_dim().transform(renewed_dim), old.feature_dim().transform(renewed_dim)});
  };
  return {renewed_tensor(source), renewed_dims(dims)};
}

}  // namespace dimtag
