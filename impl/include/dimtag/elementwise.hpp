// Ops on single elements. Operands broadcast by dim, and one of them must have all the result's dims.
// Two tensors convert to the later of int32, int64, a half dtype, float32 and float64. Float16 and bfloat16
// together give float32.
#pragma once

#include <optional>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

enum class Combination {
  add,
  sub,
  mul,
  true_divide,
  floor_divide,
  ceil_divide,
  mod,
  pow,
  squared_difference,
  log_add_exp,
  maximum,
  minimum,
  logical_and,
  logical_or,
};

enum class Comparison { equal, not_equal, less, less_equal, greater, greater_equal };

struct BroadcastOptions {
  /// Lets the result have more dims than any one operand.
  bool allow_broadcast_all_sources = false;
  /// Those of these dims that the result has are stored first, in this order.
  Dims dim_order;
};

/// The binary op that `kind` names. The result keeps the `sparse_dim` that the sparse operands share.
Tensor combine(const Operand& a, Combination kind, const Operand& b, const BroadcastOptions& options = {});
/// The comparison that `kind` names, as a bool tensor.
Tensor compare(const Operand& a, Comparison kind, const Operand& b, const BroadcastOptions& options = {});
/// `combine`, where every operand may broadcast.
Tensor combine_bc(const Operand& a, Combination kind, const Operand& b, const Dims& dim_order = {});
/// `compare`, where every operand may broadcast.
Tensor compare_bc(const Operand& a, Comparison kind, const Operand& b, const Dims& dim_order = {});

Tensor add(const Operand& a, const Operand& b);
Tensor sub(const Operand& a, const Operand& b);
Tensor mul(const Operand& a, const Operand& b);
/// Floats only.
Tensor true_divide(const Operand& a, const Operand& b);
/// Rounds down. Like `ceil_divide` and `mod`, throws on an int divisor of 0 outside the padding.
Tensor floor_divide(const Operand& a, const Operand& b);
/// Rounds up.
Tensor ceil_divide(const Operand& a, const Operand& b);
/// The remainder, with the sign of `b`.
Tensor mod(const Operand& a, const Operand& b);
/// Throws on a negative int exponent outside the padding.
Tensor pow(const Operand& a, const Operand& b);
Tensor squared_difference(const Operand& a, const Operand& b);
/// `log(exp(a) + exp(b))` of floats, without overflow.
Tensor log_add_exp(const Operand& a, const Operand& b);
/// NaN wins. Folds from the left.
Tensor maximum(const Operand& a, const Operand& b, const std::vector<Operand>& others = {});
/// NaN wins. Folds from the left.
Tensor minimum(const Operand& a, const Operand& b, const std::vector<Operand>& others = {});
Tensor logical_and(const Operand& a, const Operand& b);
Tensor logical_or(const Operand& a, const Operand& b);
/// `logical_and` without needless work: `false` gives a tensor without dims, `true` the other operand.
Tensor opt_logical_and(const Operand& a, const Operand& b);
/// `logical_or` without needless work: `true` gives a tensor without dims, `false` the other operand.
Tensor opt_logical_or(const Operand& a, const Operand& b);

Tensor equal(const Operand& a, const Operand& b);
Tensor not_equal(const Operand& a, const Operand& b);
Tensor less(const Operand& a, const Operand& b);
Tensor less_equal(const Operand& a, const Operand& b);
Tensor greater(const Operand& a, const Operand& b);
Tensor greater_equal(const Operand& a, const Operand& b);

Tensor neg(const Tensor& a);
/// Floats only.
Tensor reciprocal(const Tensor& a);
Tensor logical_not(const Tensor& a);

/// These take floats, and are false for NaN.
Tensor is_finite(const Tensor& a);
Tensor is_infinite(const Tensor& a);
Tensor is_neg_infinite(const Tensor& a);

/// Picks between operands of one dtype. Two numbers give bool, int32 or float32, as the first is written.
Tensor where(const Tensor& cond, const Operand& if_true, const Operand& if_false,
             const BroadcastOptions& options = {});

/// `minimum(maximum(x, low), high)`, less a bound that is missing. All have the dtype of `x`.
Tensor clip_by_value(const Tensor& x, const std::optional<Operand>& low, const std::optional<Operand>& high,
                     const BroadcastOptions& options = {});

/// `start + weight * (end - start)`, all of one float dtype.
Tensor lerp(const Tensor& start, const Tensor& end, const Operand& weight,
            const BroadcastOptions& options = {});

/// Cuts floats towards 0. Bool means "not 0".
Tensor cast(const Tensor& tensor, DType dtype);

inline Tensor operator+(const Operand& a, const Operand& b) { return add(a, b); }
inline Tensor operator-(const Operand& a, const Operand& b) { return sub(a, b); }
inline Tensor operator*(const Operand& a, const Operand& b) { return mul(a, b); }
inline Tensor operator/(const Operand& a, const Operand& b) { return true_divide(a, b); }
inline Tensor operator-(const Tensor& a) { return neg(a); }

}  // namespace dimtag
