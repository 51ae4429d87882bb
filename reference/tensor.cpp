#include "reference/tensor.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace dimfuzz::reference {
namespace {

/// A dim whose tensor has only some of the dims that it depends on runs to its largest size, but an index
/// that no matching sequence reaches never existed.
bool some_sequence_reaches(const Dim& dim, const Dims& present, const Point& at) {
  bool reached = false;
  for_each_point(dim.dependencies() - present, at,
                 [&](const Point& row) { reached |= at[dim] < dim.size(row); });
  return reached;
}

}  // namespace

Type Type::without(const Dims& removed) const {
  require_distinct(removed);
  for (const Dim& dim : removed)
    require<MissingDim>(contains(dims, dim), "the tensor over {} lacks dim {}", dims, dim);
  const bool keeps_feature = feature_dim && !contains(removed, *feature_dim);
  return {dims - removed, dtype, sparse_dim, keeps_feature ? feature_dim : std::nullopt};
}

Type Type::with(const Dims& added) const {
  Type wider = *this;
  wider.dims.append_range(added);
  require_distinct(wider.dims);
  return wider;
}

Number Tensor::operator[](const Point& at) const {
  std::int64_t offset = 0;
  for (const Dim& dim : dims()) {
    const std::int64_t index = at[dim];
    const std::int64_t extent = dim.largest();
    if (index < 0 || index >= extent) return Number::unspecified(dtype());
    offset = offset * extent + index;
  }
  return data_->cells[offset];
}

Tensor Tensor::padded_with(const Number& filler) const {
  std::vector<Number> cells;
  for_each_cell(dims(), {},
                [&](const Point& at) { cells.push_back(is_inside(dims(), at) ? (*this)[at] : filler); });
  Tensor padded = *this;
  padded.data_ = std::make_shared<Data>(type(), std::move(cells));
  return padded;
}

Tensor tabulate(Type type, const ElementAt& element) {
  require_distinct(type.dims);
  if (type.sparse_dim) type.feature_dim.reset();
  Dims partly_determined;
  for (const Dim& dim : type.dims) {
    if (contains_all(type.dims, dim.dependencies())) continue;
    if (overlap(dim.dependencies(), type.dims)) partly_determined.push_back(dim);
  }

  std::vector<Number> cells;
  cells.reserve(volume(type.dims));
  const bool is_dense = std::ranges::none_of(type.dims, &Dim::is_ragged);
  for_each_cell(type.dims, {}, [&](const Point& at) {
    const auto reached = [&](const Dim& dim) { return some_sequence_reaches(dim, type.dims, at); };
    const bool exists =
        is_dense || (is_inside(type.dims, at) && std::ranges::all_of(partly_determined, reached));
    cells.push_back(exists ? element(at) : Number::unspecified(type.dtype));
  });
  Tensor tensor;
  tensor.data_ = std::make_shared<Tensor::Data>(std::move(type), std::move(cells));
  return tensor;
}

Tensor scalar(const Number& value) {
  return tabulate({{}, value.dtype()}, [&](const Point&) { return value; });
}

std::vector<Number> elements_along(const Tensor& x, const Dims& axes, const Point& at, bool masked) {
  std::vector<Number> elements;
  (masked ? for_each_point : for_each_cell)(axes, at,
                                            [&](const Point& inner) { elements.push_back(x[inner]); });
  return elements;
}

bool is_specified(const Tensor& x) {
  bool specified = true;
  for_each_point(x.dims(), {}, [&](const Point& at) { specified &= x[at].specified(); });
  return specified;
}

bool never_existed(const Dims& dims, const Point& at) {
  return !std::ranges::all_of(dims, [&](const Dim& dim) { return some_sequence_reaches(dim, dims, at); });
}

bool same_values(const Tensor& a, const Tensor& b) {
  bool same = true;
  for_each_point(a.dims() | b.dims(), {},
                 [&](const Point& at) { same &= !b[at].specified() || a[at].admits(b[at]); });
  return same;
}

}  // namespace dimfuzz::reference
