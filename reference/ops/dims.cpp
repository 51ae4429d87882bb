#include "reference/ops/dims.hpp"

#include <algorithm>

#include "reference/call.hpp"

namespace dimfuzz::reference {
namespace {

using Arithmetic = std::int64_t (*)(std::int64_t, std::int64_t);

Results size_of(const Call& call) {
  Tensor sizes = call.dim("dim").sizes();
  sizes.is_width_open = true;
  return {sizes};
}

Results feature_dim_of(const Call& call) {
  const Tensor& x = call.tensor("x");
  require(x.type().feature_dim.has_value(), "the tensor has no feature_dim");
  return {*x.type().feature_dim};
}

std::int64_t subtract(std::int64_t a, std::int64_t b) { return a - b; }
std::int64_t divide_down(std::int64_t a, std::int64_t b) { return a / std::max<std::int64_t>(b, 1); }
std::int64_t divide_up(std::int64_t a, std::int64_t b) { return divide_down(a + b - 1, b); }

std::int64_t divide_exactly(std::int64_t a, std::int64_t b) {
  require(divide_down(a, b) * b == a, "size {} is no multiple of {}", a, b);
  return divide_down(a, b);
}

Results arithmetic(const Call& call, Arithmetic apply, bool divides) {
  require(call.is_dim(call["a"]) || call.is_dim(call["b"]), "one operand must be a dim");
  const Dim a = call.amount(call["a"]);
  const Dim b = call.amount(call["b"]);
  const std::vector<Number> divisors = elements_along(b.sizes(), b.dependencies(), {});
  require(!divides || std::ranges::all_of(divisors, &Number::truth), "a size is divided by 0");
  return {derive({a, b}, [&](const Point& row) { return apply(a.size(row), b.size(row)); })};
}

}  // namespace

Dim derive(const Dims& operands, const std::function<std::int64_t(const Point&)>& size) {
  if (std::ranges::all_of(operands, &Dim::is_static)) return Dim(size({}));
  Type type{{}, DType::int32};
  for (const Dim& operand : operands) {
    type.dims = type.dims | operand.dependencies();
    type.dtype = std::max(type.dtype, operand.sizes().dtype());
  }
  const Tensor sizes = tabulate(type, [&](const Point& row) {
    const bool is_open =
        std::ranges::any_of(operands, [&](const Dim& operand) { return operand.stopped(row); });
    const Number stopped_at_zero =
        Number::of_int(type.dtype, std::clamp<std::int64_t>(size(row), 0, max_elements + 1));
    return is_open ? Number::unspecified(type.dtype) : stopped_at_zero;
  });
  return {sizes, tabulate(type.holding(DType::boolean),
                          [&](const Point& row) { return Number::of_bool(size(row) < 0); })};
}

Dim sum_of(const Dims& dims) {
  return derive(dims, [&](const Point& row) {
    return std::ranges::fold_left(dims, std::int64_t{0},
                                  [&](auto total, const Dim& dim) { return total + dim.size(row); });
  });
}

Dim product_of(const Dims& dims) {
  volume(dims);  // refuses what would overflow
  return derive(dims, [&](const Point& row) {
    return std::ranges::fold_left(dims, std::int64_t{1},
                                  [&](auto total, const Dim& dim) { return total * dim.size(row); });
  });
}

Dim at_largest(const Dim& dim) {
  return dim.is_static() ? Dim(dim.largest())
                         : Dim(scalar(Number::of_int(dim.sizes().dtype(), dim.largest())));
}

void define_dims(Meanings& ops) {
  ops["size_of"] = size_of;
  ops["feature_dim_of"] = feature_dim_of;
  for (const auto& [name, apply] : std::initializer_list<std::pair<std::string_view, Arithmetic>>{
           {"dim_add", [](auto a, auto b) { return a + b; }},
           {"dim_sub", subtract},
           {"dim_sub_left", subtract},
           {"dim_mul", [](auto a, auto b) { return a * b; }},
           {"dim_floordiv", divide_down},
           {"dim_ceildiv", divide_up},
           {"dim_ceildiv_left", divide_up},
           {"dim_div_left", divide_exactly},
           {"dim_div_right", divide_exactly},
       }) {
    ops[name] = [=](const Call& call) { return arithmetic(call, apply, name.contains("div")); };
  }
}

}  // namespace dimfuzz::reference
