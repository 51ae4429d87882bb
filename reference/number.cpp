#include "reference/number.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <limits>
#include <string>

#include <charconv>
#include "lang/print.hpp"
#include "reference/functions.hpp"
#include "reference/invalid.hpp"
#include "reference/running_sum.hpp"

namespace dimfuzz::reference {
namespace {

/// The double that the shortest text for this float stands for.
double with_fewest_digits(float value) {
  std::array<char, 32> text{};
  double parsed = 0;
  std::from_chars(text.data(),
                  std::to_chars(text.begin(), text.end(), value, std::chars_format::scientific).ptr, parsed);
  return parsed;
}

double with_fewest_digits(DType half, double value) {
  const double held = rounded_to(half, value);
  for (int digits = 1; std::isfinite(held); ++digits) {
    const double parsed = std::strtod(fmt::format("{:.{}g}", held, digits).c_str(), nullptr);
    if (rounded_to(half, parsed) == held) return parsed;
  }
  return held;
}

bool both_specified(const Number& a, const Number& b) { return a.specified() && b.specified(); }
bool both_finite(const Number& a, const Number& b) {
  return std::isfinite(a.real()) && std::isfinite(b.real());
}

/// The float result of an operation on `a` and `b`. What infinite operands give is exact.
Number float_result(const Number& a, const Number& b, double value, double inherited) {
  if (!both_specified(a, b)) return Number::unspecified(a.dtype());
  if (!both_finite(a, b) && !std::isfinite(value)) return Number::of_real(a.dtype(), value);
  return Number::computed(a.dtype(), value, std::abs(value), both_finite(a, b) ? inherited : 0);
}

using Wide = __int128;

Number int_result(const Number& a, const Number& b, Wide value) {
  const auto narrow = static_cast<std::int64_t>(value);
  return both_specified(a, b) && narrow == value ? Number::of_int(a.dtype(), narrow)
                                                 : Number::unspecified(a.dtype());
}

Number bool_result(const Number& a, const Number& b, bool value) {
  return both_specified(a, b) ? Number::of_bool(value) : Number::unspecified(DType::boolean);
}

struct Division {
  Number quotient;
  Number remainder;
};

/// The quotient is rounded down, so the remainder has the sign of the divisor.
Division divide_down(const Number& a, const Number& b) {
  const DType dtype = a.dtype();
  if (!is_float(dtype)) {
    require(b.specified() && b.integer() != 0, "an int divisor is 0 or unspecified");
    const Wide remainder = (Wide{a.integer()} % b.integer() + b.integer()) % b.integer();
    return {int_result(a, b, (a.integer() - remainder) / b.integer()), int_result(a, b, remainder)};
  }
  // The rounding of a half operand can move the quotient to the next whole number.
  const bool is_unsure = is_half(dtype) && a.error() + b.error() > 0;
  if (is_unsure || !both_finite(a, b) || b.real() == 0 || !(a / b).specified()) {
    return {Number::unspecified(dtype), Number::unspecified(dtype)};
  }
  double remainder = std::fmod(a.real(), b.real());
  if (remainder != 0 && (remainder < 0) != (b.real() < 0)) remainder += b.real();
  return {float_result(a, b, std::round((a.real() - remainder) / b.real()), 0),
          float_result(a, b, remainder, 0)};
}

/// `y` as a function of two operands. `slopes` gets them as constants, and returns a pair.
template <class Slopes>
Number with_slopes(const Number& a, const Number& b, Number y, const Slopes& slopes) {
  if (!a.varies() && !b.varies()) return y;
  const auto [by_a, by_b] = slopes(a.constant(), b.constant());
  TangentSum sum(y.tangent(), a.varies() && b.varies() ? 2 : 1);
  sum.add(partial_of(y.dtype(), by_a, y.is_finite() && a.is_finite()), a.tangent());
  sum.add(partial_of(y.dtype(), by_b, y.is_finite() && b.is_finite()), b.tangent());
  return y.with_tangent(std::move(sum).total());
}

using N = const Number&;

Number like(N a, std::int64_t value) { return Number::of_int(a.dtype(), value); }

Number quotient_of(N a, N b) {
  const double quotient = a.real() / b.real();
  if (both_specified(a, b) && b.real() == 0 && b.error() == 0) {
    const bool is_sure = a.error() == 0 || std::abs(a.real()) > a.error();
    return is_sure ? Number::of_real(a.dtype(), quotient) : Number::unspecified(a.dtype());
  }
  if (std::abs(b.real()) <= b.error()) return Number::unspecified(a.dtype());
  return float_result(a, b, quotient,
                      (a.error() + std::abs(quotient) * b.error()) / (std::abs(b.real()) - b.error()));
}

Number float_power(N a, N b) {
  const bool is_root = b.real() != std::trunc(b.real());
  if (is_root && a.real() == -std::numeric_limits<double>::infinity()) return Number::unspecified(a.dtype());
  const double power = std::pow(a.real(), b.real());
  const bool is_exact = std::isnan(power) || (a.real() == 0 && a.error() == 0);
  if (is_exact && both_specified(a, b)) return Number::of_real(a.dtype(), power);
  double spread = 0;
  for (const double base : {a.real() - a.error(), a.real() + a.error()}) {
    for (const double exponent : {b.real() - b.error(), b.real() + b.error()}) {
      spread += std::abs(std::pow(base, exponent) - power) / 2;
    }
  }
  return float_result(a, b, power, spread);
}

/// The operand that `maximum` or `minimum` picks. Near a tie a target may have picked the other.
Number picked(N winner, N loser) {
  if (!is_float(winner.dtype()))
    return both_specified(winner, loser) ? winner : Number::unspecified(winner.dtype());
  if (!both_specified(winner, loser))
    return Number::unspecified(winner.dtype()).kinked_by(winner).kinked_by(loser);
  if (!may_tie(winner, loser) && !std::isnan(winner.real())) {
    // A library may multiply by the 0, and so spread a later slope that is not finite.
    return winner.with_slope(loser, like(winner, 0));
  }
  const Number value = loser.error() > winner.error() && winner.is_finite()
                           ? Number::computed(winner.dtype(), winner.real(), 0, loser.error())
                           : winner.constant();
  return value.kinked_by(winner).kinked_by(loser);
}

}  // namespace

Number Number::of_term(DType dtype, const Term& term) {
  if (term.is<double>() && is_float(dtype)) return of_real(dtype, term.as<double>());
  if (term.is<bool>() && dtype == DType::boolean) return of_bool(term.as<bool>());
  if (term.is<std::int64_t>()) {
    const auto value = term.as<std::int64_t>();
    const Number number = of_int(dtype, value);
    if (number.specified() && number.integer() == value) return number;
  }
  throw Invalid(fmt::format("{} is no value of dtype {}", print(term), name_of(dtype)));
}

Number Number::computed_in_half(DType dtype, double value, double magnitude, double inherited) {
  // A kernel computes in float32 and rounds once, by half an epsilon. A library may take a few for one op.
  constexpr double half_roundings = 2;
  const DTypeFacts& facts = facts_of(dtype);
  const double underflow = std::max(facts.tiniest * half_roundings, facts_of(widened(dtype)).smallest);
  Number number(dtype);
  number.real_ = value;
  number.error_ = inherited + half_roundings * facts.epsilon * magnitude + underflow;
  const double size = std::isfinite(value) ? std::max(magnitude, std::abs(value)) : magnitude;
  number.specified_ = size + number.error_ < facts.largest;
  return number;
}

Number Number::converted_to(DType dtype) const {
  Number converted = is_float(dtype_) ? of_real(dtype, real_) : of_int(dtype, integer_);
  if (!specified_ || (std::isinf(converted.real_) && !std::isinf(real_))) converted = unspecified(dtype);
  if (!is_float(dtype)) return converted;
  // Libraries differ in whether they go to a half dtype by way of float32, which can make a tie.
  const double exact = is_float(dtype_) ? real_ : static_cast<double>(integer_);
  const bool hangs_on_way =
      is_half(dtype) && converted.is_finite() && nearest_half(dtype, exact) != converted.real_;
  if (converted.specified_ && (error_ > 0 || hangs_on_way))
    converted = computed(dtype, real_, std::abs(real_), error_);
  return converted.with_slope(*this, of_int(dtype, 1));
}

Number Number::stored() const { return specified_ && is_float(dtype_) ? of_real(dtype_, real_) : constant(); }

bool Number::admits(const Number& got) const {
  if (!specified_) return true;
  if (!is_float(dtype_)) return integer_ == got.integer_;
  if (std::isnan(real_)) return std::isnan(got.real_);
  return real_ == got.real_ || std::abs(real_ - got.real_) <= error_;
}

Term Number::term() const {
  if (!specified_) return named(std::string(placeholder));
  const bool is_whole = std::abs(real_) < 1e6 && real_ == std::trunc(real_);
  if (is_float(dtype_) && is_whole && (real_ != 0 || !std::signbit(real_)))
    return {static_cast<std::int64_t>(real_)};
  switch (dtype_) {
    case DType::boolean:
      return {truth()};
    case DType::int32:
    case DType::int64:
      return {integer_};
    case DType::float32:
      return {with_fewest_digits(static_cast<float>(real_))};
    case DType::float64:
      return {real_};
    case DType::float16:
    case DType::bfloat16:
      return {with_fewest_digits(dtype_, real_)};
  }
  std::unreachable();
}

Number Number::with_slope(const Number& operand, const Number& slope) const {
  if (!operand.varies()) return *this;
  const Partial partial = partial_of(dtype_, slope, is_finite() && operand.is_finite());
  return with_tangent(tangent_.plus(partial, operand.tangent_));
}

Number Number::derivative(Variable variable, DType dtype) const {
  const auto slopes = tangent_.slopes();
  const auto found = std::ranges::lower_bound(slopes, variable, {}, &Slope::variable);
  const Slope slope = found != slopes.end() && found->variable == variable ? *found : Slope{};
  // A target's product may underflow before it meets the slopes nearer the variable, which have a limit.
  const double underflow = std::sqrt(facts_of(DType::float32).smallest);
  return computed(dtype, slope.value, slope.magnitude, slope.error + underflow);
}

Number operator+(const Number& a, const Number& b) {
  if (!is_float(a.dtype())) return int_result(a, b, Wide{a.integer()} + b.integer());
  return with_slopes(a, b, float_result(a, b, a.real() + b.real(), a.error() + b.error()),
                     [](N a, N) { return std::pair(like(a, 1), like(a, 1)); });
}

Number operator-(const Number& a, const Number& b) {
  if (!is_float(a.dtype())) return int_result(a, b, Wide{a.integer()} - b.integer());
  return with_slopes(a, b, float_result(a, b, a.real() - b.real(), a.error() + b.error()),
                     [](N a, N) { return std::pair(like(a, 1), like(a, -1)); });
}

Number operator*(const Number& a, const Number& b) {
  if (!is_float(a.dtype())) return int_result(a, b, Wide{a.integer()} * b.integer());
  // An infinite product takes its sign from the other factor.
  const auto is_unsure = [](N factor) {
    return factor.error() > 0 && std::abs(factor.real()) <= factor.error();
  };
  const double inherited = std::abs(a.real()) * b.error() + (std::abs(b.real()) + b.error()) * a.error();
  return with_slopes(a, b,
                     !both_finite(a, b) && (is_unsure(a) || is_unsure(b))
                         ? Number::unspecified(a.dtype())
                         : float_result(a, b, a.real() * b.real(), inherited),
                     [](N a, N b) { return std::pair(b, a); });
}

Number operator/(const Number& a, const Number& b) {
  return with_slopes(a, b, quotient_of(a, b),
                     [](N a, N b) { return std::pair(like(b, 1) / b, -(a / b) / b); });
}

Number operator-(const Number& a) {
  if (!is_float(a.dtype())) return int_result(a, a, -Wide{a.integer()});
  const Number y = a.specified() && a.error() == 0 ? Number::of_real(a.dtype(), -a.real())
                                                   : float_result(a, a, -a.real(), a.error());
  return y.with_slope(a, like(a, -1));
}

Number floor_divide(const Number& a, const Number& b) { return divide_down(a, b).quotient; }

Number mod(const Number& a, const Number& b) {
  const auto [quotient, remainder] = divide_down(a, b);
  if (remainder.real() == 0) return remainder.kinked_by(a).kinked_by(b);
  return with_slopes(a, b, remainder, [&](N a, N) { return std::pair(like(a, 1), -quotient); });
}

Number pow(const Number& a, const Number& b) {
  if (is_float(a.dtype())) {
    const Number y = float_power(a, b);
    return with_slopes(a, b, y, [&](N a, N b) {
      const bool is_whole = b.error() == 0 && b.real() == std::trunc(b.real()) && std::abs(b.real()) < 1e6;
      // A half dtype may not hold the next lower exponent, and rounding it could change the sign.
      if (is_whole && a.real() != 0 && rounded_to(b.dtype(), b.real() - 1) != b.real() - 1)
        return std::pair(b * (y / a), y * log(a));
      return std::pair(b * pow(a, is_whole ? like(b, std::llround(b.real()) - 1) : b - like(b, 1)),
                       y * log(a));
    });
  }
  require(b.specified() && b.integer() >= 0, "an int exponent is negative or unspecified");
  if (b.integer() == 0) return int_result(a, b, 1);
  const Number root = pow(a, Number::of_int(b.dtype(), b.integer() / 2));
  return b.integer() % 2 == 0 ? root * root : root * root * a;
}

bool may_tie(const Number& a, const Number& b) {
  if (!is_float(a.dtype())) return a.integer() == b.integer();
  return a.real() == b.real() || std::abs(a.real() - b.real()) <= a.error() + b.error();
}

Number maximum(const Number& a, const Number& b) {
  return std::isnan(b.real()) || less(a, b).truth() ? picked(b, a) : picked(a, b);
}

Number minimum(const Number& a, const Number& b) {
  return std::isnan(b.real()) || less(b, a).truth() ? picked(b, a) : picked(a, b);
}

Number equal(const Number& a, const Number& b) {
  return bool_result(a, b, is_float(a.dtype()) ? a.real() == b.real() : a.integer() == b.integer());
}

Number less(const Number& a, const Number& b) {
  return bool_result(a, b, is_float(a.dtype()) ? a.real() < b.real() : a.integer() < b.integer());
}

Number logical_and(const Number& a, const Number& b) { return bool_result(a, b, a.truth() && b.truth()); }
Number logical_or(const Number& a, const Number& b) { return bool_result(a, b, a.truth() || b.truth()); }
Number logical_not(const Number& a) { return bool_result(a, a, !a.truth()); }

Number rounded_again(const Number& x) {
  if (!is_half(x.dtype()) || !x.is_finite()) return x;
  const double rounding = facts_of(x.dtype()).epsilon * std::abs(x.real());
  return Number::computed(x.dtype(), x.real(), 0, x.error() + rounding).with_tangent(x.tangent());
}

Number stepwise_sum(DType dtype, std::span<const Number> terms) {
  RunningSum running(dtype, std::ssize(terms), Accumulation::stepwise);
  for (const Number& term : terms) running += term;
  return running.total();
}

Number sum(DType dtype, std::span<const Number> terms) {
  RunningSum running(dtype, std::ssize(terms));
  for (const Number& term : terms) running += term;
  return running.total();
}

}  // namespace dimfuzz::reference
