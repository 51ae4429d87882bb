#include "dimtag/elementwise.hpp"

#include <ATen/ops/where.h>

#include <algorithm>
#include <array>
#include <utility>

#include "fail.hpp"
#include "half.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

using Raw = const at::Tensor&;
using Pair = std::array<Tensor, 2>;

Dims broadcast_dims(std::span<const Tensor> operands, const BroadcastOptions& options) {
  // Starting from the widest operand keeps its storage order, and so its memory layout.
  const Dims& widest =
      std::ranges::max_element(operands, {}, [](const Tensor& x) { return x.dims().size(); })->dims();
  Dims dims = widest;
  for (const Tensor& operand : operands) dims = united(std::move(dims), operand.dims());
  if (dims.size() > widest.size() && !options.allow_broadcast_all_sources) {
    fail("no operand has all of {}; pass allow_broadcast_all_sources if that is meant", describe(dims));
  }
  if (options.dim_order.empty()) return dims;
  require_distinct(options.dim_order);
  return united(common(options.dim_order, dims), dims);
}

Pair promoted(const Tensor& a, const Tensor& b) {
  const DType dtype = c10::promoteTypes(a.dtype(), b.dtype());
  const bool has_bool = a.dtype() == at::kBool || b.dtype() == at::kBool;
  const auto is_widened_by_scalar = [&](const Tensor& x, const Tensor& other) {
    return x.dtype() != dtype && !x.dims().empty() && other.dims().empty();
  };
  if (has_bool || is_widened_by_scalar(a, b) || is_widened_by_scalar(b, a)) {
    fail("cannot mix {} over {} with {} over {}; cast one of them", name_of(a.dtype()), describe(a.dims()),
         name_of(b.dtype()), describe(b.dims()));
  }
  const auto converted = [&](const Tensor& x) { return moved_from(x, x.raw().to(dtype), x.dims()); };
  return {converted(a), converted(b)};
}

/// Both operands as tensors of one dtype.
Pair unified(const Operand& a, const Operand& b, Takes takes) {
  const auto* left = std::get_if<Tensor>(&a);
  const auto* right = std::get_if<Tensor>(&b);
  if (left == nullptr && right == nullptr) fail("one of the operands must be a tensor");
  if (left != nullptr) require_dtype(*left, takes, "an operand");
  if (right != nullptr) require_dtype(*right, takes, "an operand");
  if (left != nullptr && right != nullptr && left->dtype() != right->dtype()) return promoted(*left, *right);
  const DType dtype = (left != nullptr ? left : right)->dtype();
  return {as_tensor(a, dtype), as_tensor(b, dtype)};
}

/// The processor traps on an int divisor of 0, which padding may hold, and on the lowest int over -1.
at::Tensor harmless(Raw divisor) { return divisor.masked_fill(divisor.eq(0).logical_or(divisor.eq(-1)), 1); }

at::Tensor remainder_of(Raw a, Raw b) { return a.remainder(a.is_floating_point() ? b : harmless(b)); }

at::Tensor floor_quotient(Raw a, Raw b) {
  if (a.is_floating_point()) return a.div(b, "floor");
  return at::where(b.eq(-1), a.neg(), a.div(harmless(b), "floor"));
}

at::Tensor ceil_quotient(Raw a, Raw b) {
  if (a.is_floating_point()) return a.neg().div(b, "floor").neg();
  // Negating would overflow on the lowest int.
  return floor_quotient(a, b).add(remainder_of(a, b).ne(0));
}

at::Tensor apply(Raw a, Combination kind, Raw b) {
  switch (kind) {
    case Combination::add:
      return a.add(b);
    case Combination::sub:
      return a.sub(b);
    case Combination::mul:
      return a.mul(b);
    case Combination::true_divide:
      return a.div(b);
    case Combination::floor_divide:
      return floor_quotient(a, b);
    case Combination::ceil_divide:
      return ceil_quotient(a, b);
    case Combination::mod:
      return remainder_of(a, b);
    case Combination::pow:
      return a.pow(b);
    case Combination::squared_difference:
      return a.sub(b).square();
    case Combination::log_add_exp:
      return a.logaddexp(b);
    case Combination::maximum:
      return a.maximum(b);
    case Combination::minimum:
      return a.minimum(b);
    case Combination::logical_and:
      return a.logical_and(b);
    case Combination::logical_or:
      return a.logical_or(b);
  }
  std::unreachable();
}

at::Tensor apply(Raw a, Comparison kind, Raw b) {
  switch (kind) {
    case Comparison::equal:
      return a.eq(b);
    case Comparison::not_equal:
      return a.ne(b);
    case Comparison::less:
      return a.lt(b);
    case Comparison::less_equal:
      return a.le(b);
    case Comparison::greater:
      return a.gt(b);
    case Comparison::greater_equal:
      return a.ge(b);
  }
  std::unreachable();
}

Takes dtypes_of(Combination kind) {
  if (kind == Combination::logical_and || kind == Combination::logical_or) return Takes::bools;
  return kind == Combination::true_divide || kind == Combination::log_add_exp ? Takes::floats
                                                                              : Takes::numbers;
}

void require_domain(Combination kind, const Tensor& right, const Dims& dims) {
  using enum Combination;
  if (right.raw().is_floating_point()) return;
  if ((kind == floor_divide || kind == ceil_divide || kind == mod) &&
      any_valid(Tensor(right.raw().eq(0), right.dims()), dims)) {
    fail("an int divisor over {} is 0", describe(right.dims()));
  }
  if (kind == pow && any_valid(Tensor(right.raw().lt(0), right.dims()), dims)) {
    fail("an int exponent over {} is negative", describe(right.dims()));
  }
}

/// The first of the largest or smallest numbers, with a dtype of its own.
Tensor extreme_number(const std::vector<Operand>& numbers, Combination kind) {
  const auto value = [](const Operand& number) {
    return as_tensor(number, at::kDouble).raw().item<double>();
  };
  const Operand winner = kind == Combination::maximum ? std::ranges::max(numbers, {}, value)
                                                      : std::ranges::min(numbers, {}, value);
  return as_tensor(winner, dtype_of(winner));
}

Tensor fold(const Operand& a, Combination kind, const Operand& b, const std::vector<Operand>& others) {
  std::vector operands{a, b};
  operands.append_range(others);
  const auto lead =
      std::ranges::find_if(operands, [](const Operand& x) { return std::holds_alternative<Tensor>(x); });
  if (lead == operands.end()) return extreme_number(operands, kind);
  Tensor result = std::get<Tensor>(*lead);
  for (const Operand& other : operands) {
    if (&other != &*lead) result = combine(result, kind, other);
  }
  return result;
}

/// A logical op whose result is `decisive` if one of the operands is.
Tensor short_circuit(const Operand& a, Combination kind, const Operand& b, bool decisive) {
  const bool is_left_a_tensor = std::holds_alternative<Tensor>(a);
  if (is_left_a_tensor && std::holds_alternative<Tensor>(b)) return combine(a, kind, b);
  Tensor number = as_tensor(is_left_a_tensor ? b : a, at::kBool);
  Tensor other = as_tensor(is_left_a_tensor ? a : b, at::kBool);
  return number.raw().item<bool>() == decisive ? std::move(number) : std::move(other);
}

Tensor classified(const Tensor& a, at::Tensor (at::Tensor::*test)() const) {
  require_dtype(a, Takes::floats, "what is tested for infinity");
  return computed_from(a, (a.raw().*test)(), a.dims());
}

}  // namespace

Tensor combine(const Operand& a, Combination kind, const Operand& b, const BroadcastOptions& options) {
  const Pair operands = unified(a, b, dtypes_of(kind));
  const Dims dims = broadcast_dims(operands, options);
  require_domain(kind, operands[1], dims);
  // ATen's floor division rounds half floats between its steps, and can miss the quotient by 1.
  const at::Tensor raw =
      apply(widened(broadcast(operands[0], dims)), kind, widened(broadcast(operands[1], dims)));
  return result_of(operands, narrowed(raw, operands[0].dtype()), dims,
                   shared_sparse_dim(operands, OnConflict::drop));
}

Tensor compare(const Operand& a, Comparison kind, const Operand& b, const BroadcastOptions& options) {
  const bool needs_order = kind != Comparison::equal && kind != Comparison::not_equal;
  const Pair operands = unified(a, b, needs_order ? Takes::numbers : Takes::any);
  const Dims dims = broadcast_dims(operands, options);
  return result_of(operands, apply(operands[0].raw_as(dims), kind, operands[1].raw_as(dims)), dims,
                   std::nullopt);
}

Tensor combine_bc(const Operand& a, Combination kind, const Operand& b, const Dims& dim_order) {
  return combine(a, kind, b, {.allow_broadcast_all_sources = true, .dim_order = dim_order});
}

Tensor compare_bc(const Operand& a, Comparison kind, const Operand& b, const Dims& dim_order) {
  return compare(a, kind, b, {.allow_broadcast_all_sources = true, .dim_order = dim_order});
}

Tensor add(const Operand& a, const Operand& b) { return combine(a, Combination::add, b); }
Tensor sub(const Operand& a, const Operand& b) { return combine(a, Combination::sub, b); }
Tensor mul(const Operand& a, const Operand& b) { return combine(a, Combination::mul, b); }
Tensor true_divide(const Operand& a, const Operand& b) { return combine(a, Combination::true_divide, b); }
Tensor floor_divide(const Operand& a, const Operand& b) { return combine(a, Combination::floor_divide, b); }
Tensor ceil_divide(const Operand& a, const Operand& b) { return combine(a, Combination::ceil_divide, b); }
Tensor mod(const Operand& a, const Operand& b) { return combine(a, Combination::mod, b); }
Tensor pow(const Operand& a, const Operand& b) { return combine(a, Combination::pow, b); }
Tensor squared_difference(const Operand& a, const Operand& b) {
  return combine(a, Combination::squared_difference, b);
}
Tensor log_add_exp(const Operand& a, const Operand& b) { return combine(a, Combination::log_add_exp, b); }
Tensor logical_and(const Operand& a, const Operand& b) { return combine(a, Combination::logical_and, b); }
Tensor logical_or(const Operand& a, const Operand& b) { return combine(a, Combination::logical_or, b); }

Tensor opt_logical_and(const Operand& a, const Operand& b) {
  return short_circuit(a, Combination::logical_and, b, false);
}

Tensor opt_logical_or(const Operand& a, const Operand& b) {
  return short_circuit(a, Combination::logical_or, b, true);
}

Tensor maximum(const Operand& a, const Operand& b, const std::vector<Operand>& others) {
  return fold(a, Combination::maximum, b, others);
}

Tensor minimum(const Operand& a, const Operand& b, const std::vector<Operand>& others) {
  return fold(a, Combination::minimum, b, others);
}

Tensor equal(const Operand& a, const Operand& b) { return compare(a, Comparison::equal, b); }
Tensor not_equal(const Operand& a, const Operand& b) { return compare(a, Comparison::not_equal, b); }
Tensor less(const Operand& a, const Operand& b) { return compare(a, Comparison::less, b); }
Tensor less_equal(const Operand& a, const Operand& b) { return compare(a, Comparison::less_equal, b); }
Tensor greater(const Operand& a, const Operand& b) { return compare(a, Comparison::greater, b); }
Tensor greater_equal(const Operand& a, const Operand& b) { return compare(a, Comparison::greater_equal, b); }

Tensor neg(const Tensor& a) {
  require_dtype(a, Takes::numbers, "the operand of neg");
  return moved_from(a, a.raw().neg(), a.dims());
}

Tensor reciprocal(const Tensor& a) {
  require_dtype(a, Takes::floats, "the operand of reciprocal");
  return computed_from(a, a.raw().reciprocal(), a.dims());
}

Tensor logical_not(const Tensor& a) {
  require_dtype(a, Takes::bools, "the operand of logical_not");
  return moved_from(a, a.raw().logical_not(), a.dims());
}

Tensor is_finite(const Tensor& a) { return classified(a, &at::Tensor::isfinite); }
Tensor is_infinite(const Tensor& a) { return classified(a, &at::Tensor::isinf); }
Tensor is_neg_infinite(const Tensor& a) { return classified(a, &at::Tensor::isneginf); }

Tensor where(const Tensor& cond, const Operand& if_true, const Operand& if_false,
             const BroadcastOptions& options) {
  require_dtype(cond, Takes::bools, "a condition");
  const DType dtype = dtype_of(std::holds_alternative<Tensor>(if_false) ? if_false : if_true);
  const std::array operands{as_tensor(if_true, dtype), as_tensor(if_false, dtype), cond};
  const Dims dims = broadcast_dims(operands, options);
  return result_of(operands, at::where(cond.raw_as(dims), operands[0].raw_as(dims), operands[1].raw_as(dims)),
                   dims, shared_sparse_dim(std::span(operands).first(2), OnConflict::refuse));
}

Tensor clip_by_value(const Tensor& x, const std::optional<Operand>& low, const std::optional<Operand>& high,
                     const BroadcastOptions& options) {
  require_dtype(x, Takes::numbers, "what is clipped");
  std::vector operands{x};
  if (low) operands.push_back(as_tensor(*low, x.dtype()));
  if (high) operands.push_back(as_tensor(*high, x.dtype()));
  for (const Tensor& operand : operands) {
    if (operand.sparse_dim() && operand.sparse_dim() != x.sparse_dim()) {
      fail("indices into {} cannot bound other values", describe(*operand.sparse_dim()));
    }
  }
  const Dims dims = broadcast_dims(operands, options);
  at::Tensor raw = broadcast(x, dims);
  if (low) raw = raw.maximum(broadcast(operands[1], dims));
  if (high) raw = raw.minimum(broadcast(operands.back(), dims));
  return result_of(operands, raw, dims, x.sparse_dim());
}

Tensor lerp(const Tensor& start, const Tensor& end, const Operand& weight, const BroadcastOptions& options) {
  require_dtype(start, Takes::floats, "the start of lerp");
  const std::array operands{start, as_tensor(end, start.dtype()), as_tensor(weight, start.dtype())};
  const Dims dims = broadcast_dims(operands, options);
  const at::Tensor raw = broadcast(start, dims).lerp(broadcast(end, dims), broadcast(operands[2], dims));
  return result_of(operands, raw, dims, shared_sparse_dim(operands, OnConflict::drop));
}

Tensor cast(const Tensor& tensor, DType dtype) {
  require_dtype(dtype, Takes::any, "the target of a cast");
  const std::optional<Dim>& classes = tensor.sparse_dim();
  const bool stays_sparse = dtype == at::kBool ? classes && classes->is_static() && classes->max_size() == 2
                                               : !c10::isFloatingType(dtype);
  return result_of({&tensor, 1}, tensor.raw().to(dtype), tensor.dims(),
                   stays_sparse ? classes : std::nullopt);
}

}  // namespace dimtag
