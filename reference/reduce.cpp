#include <algorithm>
#include <cmath>

#include "reference/call.hpp"
#include "reference/functions.hpp"

namespace dimfuzz::reference {
namespace {

using Numbers = std::vector<Number>;

/// What is reduced into the element at `at`. A row that is too short to have that element leaves it open.
Numbers terms_of(const Tensor& x, const Dims& axes, const Point& at, bool masked) {
  Numbers terms = elements_along(x, axes, at, masked);
  for (const Dim& kept : x.dims() - axes) {
    for_each_point(axes & kept.dependencies(), at, [&](const Point& row) {
      if (at[kept] >= kept.size(row)) terms.push_back(Number::unspecified(x.dtype()));
    });
  }
  return terms;
}

Number mean(DType dtype, const Numbers& terms) {
  if (terms.empty()) return Number::unspecified(dtype);
  return sum(dtype, terms) / Number::of_int(dtype, std::ssize(terms));
}

Number largest(DType dtype, const Numbers& terms) {
  return std::ranges::fold_left_first(terms, maximum).value_or(Number::unspecified(dtype));
}

Number smallest(DType dtype, const Numbers& terms) {
  return std::ranges::fold_left_first(terms, minimum).value_or(Number::unspecified(dtype));
}

Number any(DType /*unused*/, const Numbers& terms) {
  return std::ranges::fold_left(terms, Number::of_bool(false), logical_or);
}

Number all(DType /*unused*/, const Numbers& terms) {
  return std::ranges::fold_left(terms, Number::of_bool(true), logical_and);
}

template <class Reduce>
auto reduction(Reduce reduce, bool widens_ints = false) {
  return [=](const Call& call) {
    const Tensor& x = call.tensor("source");
    const Dims axes = call.dims("axis");
    const bool masked = call.flag("use_mask");
    Type type = x.type().without(axes);
    if (widens_ints && is_int(type.dtype)) type.dtype = DType::int64;
    return Results{
        tabulate(type, [&](const Point& at) { return reduce(type.dtype, terms_of(x, axes, at, masked)); })};
  };
}

Results argmax(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dim& axis = call.dim("axis");
  const bool masked = call.flag("use_mask");
  const Dims others = x.type().without({axis}).dims;
  const Tensor best = tabulate({others, x.dtype()}, [&](const Point& at) {
    return largest(x.dtype(), elements_along(x, {axis}, at, masked));
  });
  const auto is_best = [=](const Point& at, std::int64_t index) {
    const Number same = equal(x[at.with(axis, index)], best[at]);
    return same.specified() && same.truth();
  };
  Tensor result = tabulate({others, DType::int64, axis}, [&](const Point& at) {
    for (std::int64_t index = 0; index < axis.largest(); ++index) {
      if (is_best(at, index)) return Number::of_int(DType::int64, index);
    }
    return Number::unspecified(DType::int64);
  });
  result.is_also_right = [=](const Point& at, const Number& got) { return is_best(at, got.integer()); };
  return {result};
}

Results softmax(const Call& call) {
  const Tensor& x = call.tensor("a");
  const Dim& axis = call.dim("axis");
  const auto row = [&](const Tensor& of, const Point& at) {
    return elements_along(of, {axis}, at, call.flag("use_mask"));
  };
  const Type rows = x.type().without({axis});
  const Tensor peak = tabulate(rows, [&](const Point& at) { return largest(x.dtype(), row(x, at)); });
  const Tensor weight = tabulate(x.type(), [&](const Point& at) {
    return std::isfinite(peak[at].real()) ? exp(x[at] - peak[at].constant()) : Number::unspecified(x.dtype());
  });
  const Tensor total = tabulate(rows, [&](const Point& at) { return sum(x.dtype(), row(weight, at)); });
  return {tabulate(x.type(), [&](const Point& at) { return weight[at] / total[at]; })};
}

Results matmul(const Call& call) {
  const Tensor& a = call.tensor("a");
  const Tensor& b = call.tensor("b");
  const Dims axes = call.dims("reduce");
  const bool masked = call.flag("use_mask");
  require(a.dtype() == b.dtype(), "operands are {} and {}", name_of(a.dtype()), name_of(b.dtype()));
  const Type type{a.type().without(axes).dims | b.type().without(axes).dims, a.dtype()};
  const Tensor products = tabulate(type.with(axes), [&](const Point& at) { return a[at] * b[at]; });
  return {
      tabulate(type, [&](const Point& at) { return sum(type.dtype, terms_of(products, axes, at, masked)); })};
}

}  // namespace

void define_reduce(Meanings& ops) {
  ops["reduce_sum"] = reduction(sum, /*widens_ints=*/true);
  ops["reduce_mean"] = reduction(mean);
  ops["reduce_max"] = reduction(largest);
  ops["reduce_min"] = reduction(smallest);
  ops["reduce_any"] = reduction(any);
  ops["reduce_all"] = reduction(all);
  ops["reduce_argmax"] = argmax;
  ops["softmax"] = softmax;
  ops["matmul"] = matmul;
}

}  // namespace dimfuzz::reference
