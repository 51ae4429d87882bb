#include "reference/tensor.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "reference/domain.hpp"
#include "reference/walk.hpp"

namespace dimfuzz::reference {

Type Type::without(const Dims& removed) const {
  require_distinct(removed);
  for (const Dim& dim : removed)
    require<MissingDim>(contains(dims, dim), "the tensor over {} lacks dim {}", dims, dim);
  const bool keeps_feature = feature_dim && !contains(removed, *feature_dim);
  Type narrower{{}, dtype, sparse_dim, keeps_feature ? feature_dim : std::nullopt};
  narrower.dims.reserve(dims.size() - removed.size());
  std::ranges::copy_if(dims, std::back_inserter(narrower.dims),
                       [&](const Dim& dim) { return !contains(removed, dim); });
  return narrower;
}

Type Type::with(const Dims& added) const {
  Type wider{{}, dtype, sparse_dim, feature_dim};
  wider.dims.reserve(dims.size() + added.size());
  wider.dims.append_range(dims);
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

Tensor Tensor::stored() const {
  const auto is_stored = [](const Number& x) { return !x.varies() && (x.error() == 0 || !x.specified()); };
  Tensor held;
  held.data_ = data_;
  if (std::ranges::all_of(cells(), is_stored)) return held;
  auto rounded = std::make_shared<Data>(*data_);
  for (Number& cell : rounded->cells) cell = cell.stored();
  held.data_ = std::move(rounded);
  return held;
}

Tensor Tensor::padded_with(const Number& filler) const {
  std::vector<Number> cells;
  for_each_cell(dims(), {},
                [&](const Point& at) { cells.push_back(is_inside(dims(), at) ? (*this)[at] : filler); });
  Tensor padded = *this;
  padded.data_ = std::make_shared<Data>(type(), std::move(cells), element_count(), specified_count());
  return padded;
}

Tensor tabulate(Type type, const ElementAt& element) {
  require_distinct(type.dims);
  if (type.sparse_dim) type.feature_dim.reset();
  Walk walk(type.dims, {}, /*masked=*/true);
  const Domain domain(type.dims);
  const Number missing = Number::unspecified(type.dtype);
  std::vector<Number> cells;
  cells.reserve(walk.volume());
  std::int64_t inside = 0;
  std::int64_t specified = 0;
  walk.run([&](const Point& at, std::int64_t index) {
    ++inside;
    if (!domain.is_reached(at)) return;
    while (std::ssize(cells) < index) cells.push_back(missing);
    specified += cells.emplace_back(element(at)).specified() ? 1 : 0;
  });
  cells.resize(walk.volume(), missing);
  Tensor tensor;
  tensor.data_ = std::make_shared<Tensor::Data>(std::move(type), std::move(cells), inside, specified);
  return tensor;
}

Tensor scalar(const Number& value) {
  Tensor tensor;
  tensor.data_ = std::make_shared<Tensor::Data>(Type{{}, value.dtype()}, std::vector{value}, 1,
                                                value.specified() ? 1 : 0);
  return tensor;
}

std::vector<Number> elements_along(const Tensor& x, const Dims& axes, const Point& at, bool masked) {
  Walk walk(axes, at, masked);
  std::vector<Number> elements;
  elements.reserve(walk.volume());
  walk.run([&](const Point& inner, std::int64_t) { elements.push_back(x[inner]); });
  return elements;
}

bool is_specified(const Tensor& x) { return x.specified_count() == x.element_count(); }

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
