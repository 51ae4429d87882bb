// The elements of a tensor along one dim, for the inner loops of sums of products.
#pragma once

#include "reference/running_sum.hpp"
#include "reference/tensor.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {

/// `Line(x, axis, at)[i]` is `x[at.with(axis, i)]`, without a search or a copy for each `i`.
class Line {
 public:
  /// `x` must outlive the line, and the point must be below the largest sizes of its other dims.
  Line(const Tensor& x, const Dim& axis, const Point& at) {
    std::int64_t offset = 0;
    for (const Dim& dim : x.dims()) {
      offset = offset * dim.largest() + (dim == axis ? 0 : at[dim]);
      stride_ = dim == axis ? 1 : stride_ * dim.largest();
    }
    cells_ = x.cells().subspan(x.cells().empty() ? 0 : offset);
  }

  /// The index is below the largest size of the axis.
  const Number& operator[](std::int64_t index) const { return cells_[index * stride_]; }

 private:
  std::span<const Number> cells_;
  std::int64_t stride_ = 0;
};

/// Of the first `count` elements of each.
inline RunningSum sum_of_products(const Line& a, const Line& b, std::int64_t count, DType dtype) {
  spend(count);
  RunningSum sum(dtype, count);
  for (std::int64_t i = 0; i < count; ++i) sum.add_product(a[i], b[i]);
  return sum;
}

}  // namespace dimfuzz::reference
