#include "dimtag/dims.hpp"

#include "fail.hpp"
#include "ints.hpp"

namespace dimtag {
namespace {

/// The operands of one piece of arithmetic, and the name of its result.
struct Formula {
  Ints a;
  Ints b;
  std::string name;
};

std::string label(const DimOrInt& operand) {
  if (const auto* dim = std::get_if<Dim>(&operand)) return dim->name();
  const std::int64_t size = std::get<std::int64_t>(operand);
  if (size < 0) fail("dim arithmetic takes no negative int, such as {}", size);
  return std::to_string(size);
}

Formula formula(const DimOrInt& a, std::string_view sign, const DimOrInt& b) {
  return {Ints::of(a), Ints::of(b), fmt::format("({} {} {})", label(a), sign, label(b))};
}

Formula division(const DimOrInt& a, std::string_view sign, const DimOrInt& b) {
  Formula quotient = formula(a, sign, b);
  const Dims rows = quotient.b.varies() ? quotient.a.dims() : Dims{};
  if ((quotient.b - 1).any_negative(rows)) fail("{} divides by 0", quotient.name);
  return quotient;
}

}  // namespace

Tensor size_of(const Dim& dim) { return dim.sizes(); }

Dim feature_dim_of(const Tensor& tensor) {
  if (!tensor.feature_dim()) fail("a tensor over {} has no feature dim", describe(tensor.dims()));
  return *tensor.feature_dim();
}

Dim operator+(const DimOrInt& a, const DimOrInt& b) {
  const auto [x, y, name] = formula(a, "+", b);
  return (x + y).to_dim(name);
}

Dim operator-(const DimOrInt& a, const DimOrInt& b) {
  const auto [x, y, name] = formula(a, "-", b);
  const Ints rest = x - y;
  return (rest.is_static() ? rest : max(rest, 0)).to_dim(name);
}

Dim operator*(const DimOrInt& a, const DimOrInt& b) {
  const auto [x, y, name] = formula(a, "*", b);
  return (x * y).to_dim(name);
}

Dim operator/(const DimOrInt& a, const DimOrInt& b) {
  const auto [x, y, name] = division(a, "/", b);
  const Ints quotient = floor_div(x, y);
  if ((quotient * y - x).any_negative()) fail("{} leaves a remainder", name);
  return quotient.to_dim(name);
}

Dim dim_floordiv(const DimOrInt& a, const DimOrInt& b) {
  const auto [x, y, name] = division(a, "floordiv", b);
  return floor_div(x, y).to_dim(name);
}

Dim dim_ceildiv(const DimOrInt& a, const DimOrInt& b) {
  const auto [x, y, name] = division(a, "ceildiv", b);
  return ceil_div(x, y).to_dim(name);
}

}  // namespace dimtag
