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

Dim operator+(const DimOrInt& a, const DimOrInt& b);
/// Stops at 0, except that a static dim below 0 is an error.
Dim operator-(const DimOrInt& a, const DimOrInt& b);
Dim operator*(const DimOrInt& a, const DimOrInt& b);

/// Divides and rounds down. `b` must be above 0 in every row.
Dim dim_floordiv(const DimOrInt& a, const DimOrInt& b);
/// Divides and rounds up. `b` must be above 0 in every row.
Dim dim_ceildiv(const DimOrInt& a, const DimOrInt& b);

}  // namespace dimtag
