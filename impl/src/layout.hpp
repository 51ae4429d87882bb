// Lists of dims, the shapes that they give, and which positions in them are valid.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

inline bool has(const Dims& dims, const Dim& dim) { return std::ranges::contains(dims, dim); }
bool has_all(const Dims& dims, const Dims& wanted);
bool has_any(const Dims& dims, const Dims& wanted);

/// These keep the order of their first argument.
Dims without(Dims dims, const Dims& unwanted);
Dims common(Dims dims, const Dims& others);
Dims united(Dims dims, const Dims& others);
/// Unlike `united`, keeps a repeated dim for the Tensor constructor to refuse.
Dims chained(Dims dims, const Dims& others);
/// `dims` with `replacement` in the place of `dim`.
Dims spliced(Dims dims, const Dim& dim, const Dims& replacement);

void require_distinct(const Dims& dims);
/// `axes` are distinct dims of `tensor`.
void require_axes(const Tensor& tensor, const Dims& axes);

at::DimVector shape_of(const Dims& dims);
/// The number of positions, padding included.
std::int64_t count_of(const Dims& dims);

/// `raw_as`, with the dims that the tensor lacks at their full extent.
at::Tensor expanded(const Tensor& tensor, const Dims& order);
/// `raw_as`, for an operand of a result over `order`. It takes no gradient from that result's padding.
at::Tensor broadcast(const Tensor& tensor, const Dims& order);
/// Cuts one axis to `extent`, or fills it up with zeros.
at::Tensor resized(const at::Tensor& raw, std::int64_t axis, std::int64_t extent);

/// Whether `dim` has padding beside the dims `within`. Without all its dependencies it has none: it runs
/// to its largest size.
bool is_ragged_within(const Dim& dim, const Dims& within);
/// False in the padding that `axes` have beside the dims `within`. Nothing if they have none.
std::optional<Tensor> valid_mask(const Dims& axes, const Dims& within);
/// Whether the bool `flags`, broadcast over `within`, are true at any valid position.
bool any_valid(const Tensor& flags, const Dims& within);
/// `tensor.raw()` with `fill` in all its padding.
at::Tensor with_padding(const Tensor& tensor, const at::Scalar& fill);
/// `expanded`, with `fill` in the padding of `order`. Going backwards, whatever reaches that ends here.
at::Tensor with_padding(const Tensor& tensor, const Dims& order, const at::Scalar& fill);

/// Takes one pass and no memory. It may be false for finite elements whose sum overflows.
bool is_surely_finite(const at::Tensor& raw);

}  // namespace dimtag
