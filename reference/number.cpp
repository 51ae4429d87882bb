#include "reference/number.hpp"

#include <cmath>
#include <limits>
#include <string>

#include "lang/print.hpp"
#include "reference/invalid.hpp"

namespace dimfuzz::reference {
namespace {

/// Epsilons allowed for one operation: vector maths libraries promise one or two, and the reference
/// rounds as much as a float64 target does.
constexpr double roundings = 4;

struct Limits {
  double epsilon;
  double smallest;
  double largest;
};

template <class Float>
constexpr Limits limits_of{std::numeric_limits<Float>::epsilon(), std::numeric_limits<Float>::min(),
                           std::numeric_limits<Float>::max()};

const Limits& limits(DType dtype) { return dtype == DType::float32 ? limits_of<float> : limits_of<double>; }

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
  if (!both_finite(a, b) || b.real() == 0 || !(a / b).specified()) {
    return {Number::unspecified(dtype), Number::unspecified(dtype)};
  }
  double remainder = std::fmod(a.real(), b.real());
  if (remainder != 0 && (remainder < 0) != (b.real() < 0)) remainder += b.real();
  return {float_result(a, b, std::round((a.real() - remainder) / b.real()), 0),
          float_result(a, b, remainder, 0)};
}

/// Libraries may shift or reduce the angle first, which rounds in proportion to it.
Number periodic(const Number& angle, double value) {
  if (!angle.specified()) return angle;
  if (std::isnan(value)) return Number::of_real(angle.dtype(), value);
  return Number::computed(angle.dtype(), value, 1 + std::abs(angle.real()), angle.error());
}

}  // namespace

Number Number::of_int(DType dtype, std::int64_t value) {
  Number number(dtype);
  if (dtype == DType::int32 && !std::in_range<std::int32_t>(value)) return number;
  number.specified_ = true;
  number.integer_ = dtype == DType::boolean ? static_cast<std::int64_t>(value != 0) : value;
  number.real_ = dtype == DType::float32 ? static_cast<float>(value) : static_cast<double>(number.integer_);
  return number;
}

Number Number::of_real(DType dtype, double value) {
  if (dtype == DType::boolean) return of_bool(value != 0);
  if (is_int(dtype)) {
    return std::abs(value) < 0x1p63 ? of_int(dtype, static_cast<std::int64_t>(value)) : unspecified(dtype);
  }
  Number number(dtype);
  number.specified_ = true;
  number.real_ = dtype == DType::float32 ? static_cast<float>(value) : value;
  return number;
}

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

Number Number::computed(DType dtype, double value, double magnitude, double inherited) {
  const auto [epsilon, smallest, largest] = limits(dtype);
  Number number(dtype);
  number.real_ = value;
  number.error_ = inherited + roundings * epsilon * magnitude + smallest;  // `smallest` covers underflow
  number.specified_ = magnitude + number.error_ < largest;
  return number;
}

Number Number::to(DType dtype) const {
  if (dtype == dtype_) return *this;
  if (!specified_) return unspecified(dtype);
  const Number converted = is_float(dtype_) ? of_real(dtype, real_) : of_int(dtype, integer_);
  return std::isinf(converted.real_) && !std::isinf(real_) ? unspecified(dtype) : converted;
}

Number Number::stored() const { return specified_ && is_float(dtype_) ? of_real(dtype_, real_) : *this; }

bool Number::admits(const Number& got) const {
  if (!specified_) return true;
  if (!is_float(dtype_)) return integer_ == got.integer_;
  if (std::isnan(real_)) return std::isnan(got.real_);
  return real_ == got.real_ || std::abs(real_ - got.real_) <= error_;
}

Term Number::term() const {
  if (!specified_) return named(std::string(placeholder));
  if (dtype_ == DType::boolean) return {truth()};
  if (is_int(dtype_)) return {integer_};
  const bool is_whole = std::abs(real_) < 1e6 && real_ == std::trunc(real_);
  if (is_whole && (real_ != 0 || !std::signbit(real_))) return {static_cast<std::int64_t>(real_)};
  if (dtype_ == DType::float64) return {real_};
  return {std::strtod(fmt::format("{}", static_cast<float>(real_)).c_str(), nullptr)};
}

Number operator+(const Number& a, const Number& b) {
  if (!is_float(a.dtype())) return int_result(a, b, Wide{a.integer()} + b.integer());
  return float_result(a, b, a.real() + b.real(), a.error() + b.error());
}

Number operator-(const Number& a, const Number& b) {
  if (!is_float(a.dtype())) return int_result(a, b, Wide{a.integer()} - b.integer());
  return float_result(a, b, a.real() - b.real(), a.error() + b.error());
}

Number operator*(const Number& a, const Number& b) {
  if (!is_float(a.dtype())) return int_result(a, b, Wide{a.integer()} * b.integer());
  return float_result(a, b, a.real() * b.real(),
                      std::abs(a.real()) * b.error() + (std::abs(b.real()) + b.error()) * a.error());
}

Number operator/(const Number& a, const Number& b) {
  const double quotient = a.real() / b.real();
  if (both_specified(a, b) && b.real() == 0 && b.error() == 0) return Number::of_real(a.dtype(), quotient);
  if (std::abs(b.real()) <= b.error()) return Number::unspecified(a.dtype());
  return float_result(a, b, quotient,
                      (a.error() + std::abs(quotient) * b.error()) / (std::abs(b.real()) - b.error()));
}

Number operator-(const Number& a) {
  if (!is_float(a.dtype())) return int_result(a, a, -Wide{a.integer()});
  return a.specified() && a.error() == 0 ? Number::of_real(a.dtype(), -a.real())
                                         : float_result(a, a, -a.real(), a.error());
}

Number floor_divide(const Number& a, const Number& b) { return divide_down(a, b).quotient; }
Number mod(const Number& a, const Number& b) { return divide_down(a, b).remainder; }

Number pow(const Number& a, const Number& b) {
  if (is_float(a.dtype())) {
    const bool is_root = b.real() != std::trunc(b.real());
    if (is_root && a.real() == -std::numeric_limits<double>::infinity())
      return Number::unspecified(a.dtype());
    const double power = std::pow(a.real(), b.real());
    const bool is_exact = std::isnan(power) || a.real() == 0;
    return is_exact && both_specified(a, b) ? Number::of_real(a.dtype(), power)
                                            : float_result(a, b, power, 0);
  }
  require(b.specified() && b.integer() >= 0, "an int exponent is negative or unspecified");
  if (b.integer() == 0) return int_result(a, b, 1);
  const Number root = pow(a, Number::of_int(b.dtype(), b.integer() / 2));
  return b.integer() % 2 == 0 ? root * root : root * root * a;
}

Number maximum(const Number& a, const Number& b) {
  if (!both_specified(a, b)) return Number::unspecified(a.dtype());
  return std::isnan(b.real()) || less(a, b).truth() ? b : a;
}

Number minimum(const Number& a, const Number& b) {
  if (!both_specified(a, b)) return Number::unspecified(a.dtype());
  return std::isnan(b.real()) || less(b, a).truth() ? b : a;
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

Number exp(const Number& a) {
  const double power = std::exp(a.real());
  return float_result(a, a, power, power == 0 ? 0 : std::exp(a.real() + a.error()) - power);
}

Number log(const Number& a) {
  return float_result(a, a, std::log(a.real()), -std::log1p(-a.error() / a.real()));
}

Number sin(const Number& a) { return periodic(a, std::sin(a.real())); }
Number cos(const Number& a) { return periodic(a, std::cos(a.real())); }

Number sum(DType dtype, std::span<const Number> terms) {
  if (!is_float(dtype) || terms.empty()) {
    return std::ranges::fold_left(
        terms, Number::of_int(dtype, 0),
        [&](const Number& total, const Number& term) { return total + term.to(dtype); });
  }
  double total = 0;
  double magnitude = 0;
  double inherited = 0;
  for (const Number& term : terms) {
    if (!term.specified()) return term;
    total += term.real();
    magnitude += std::isfinite(term.real()) ? std::abs(term.real()) : 0;
    inherited += term.error();
  }
  inherited += static_cast<double>(terms.size()) * limits(dtype).epsilon * magnitude;
  const Number bounded = Number::computed(dtype, total, magnitude, inherited);
  return bounded.specified() && !std::isfinite(total) ? Number::of_real(dtype, total) : bounded;
}

}  // namespace dimfuzz::reference
