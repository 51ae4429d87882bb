// Dim arithmetic. It goes row by row and makes a new dim, which is static if both operands are.
#pragma once

#include <cstdint>
#include <variant>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// An int must be 0 or more.
using DimOrInt = std::variant<Dim, std::int64_t>;

/// The sizes of `dim`, over the dims that it depends on.
Tensor size_of(const Dim& dim);

/// The `feature_dim` of a tensor, which must have one.
Dim feature_dim_of(const Tensor& tensor);

Dim operator+(const DimOrInt& a, const DimOrInt& b);
/// Stops at 0, except that a static dim below 0 is an error.
Dim operator-(const DimOrInt& a, const DimOrInt& b);
Dim operator*(const DimOrInt& a, const DimOrInt& b);

/// `b` must be above 0 and leave no remainder in every row.
Dim operator/(const DimOrInt& a, const DimOrInt& b);
/// Divides and rounds down. `b` must be above 0 in every row.
Dim dim_floordiv(const DimOrInt& a, const DimOrInt& b);
/// Divides and rounds up. `b` must be above 0 in every row.
Dim dim_ceildiv(const DimOrInt& a, const DimOrInt& b);

}  // namespace dimtag
