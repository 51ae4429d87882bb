// One element, and arithmetic that carries its error bound, its tangent and whether it is specified.
#pragma once

#include <cstdint>
#include <span>

#include "lang/case.hpp"
#include "lang/dtype.hpp"
#include "reference/tangent.hpp"

namespace dimfuzz::reference {

class Number {
 public:
  /// The value converted to the dtype; unspecified if an int dtype cannot hold it.
  static Number of_int(DType dtype, std::int64_t value);
  static Number of_real(DType dtype, double value);
  static Number of_bool(bool value) { return of_int(DType::boolean, value ? 1 : 0); }
  /// Throws Invalid if a number written like this does not fit the dtype.
  static Number of_term(DType dtype, const Term& term);
  static Number unspecified(DType dtype) { return Number(dtype); }

  /// A float that one operation gave, from operands that were off by enough to move it by `inherited`.
  /// Its own rounding is in proportion to `magnitude`.
  static Number computed(DType dtype, double value, double magnitude, double inherited);

  [[nodiscard]] DType dtype() const { return dtype_; }
  [[nodiscard]] bool specified() const { return specified_; }
  [[nodiscard]] bool is_finite() const { return specified_ && std::isfinite(real_); }
  [[nodiscard]] double real() const { return real_; }
  [[nodiscard]] std::int64_t integer() const { return integer_; }
  [[nodiscard]] bool truth() const { return real_ != 0; }
  /// How far a correct float may lie from `real()`. Zero for floats that were only moved.
  [[nodiscard]] double error() const { return error_; }

  [[nodiscard]] Number to(DType dtype) const { return dtype == dtype_ ? *this : converted_to(dtype); }
  /// As a target would hold it: rounded to the dtype, and exact from then on.
  [[nodiscard]] Number stored() const;
  /// Whether a target is right to give `got` for this element.
  [[nodiscard]] bool admits(const Number& got) const;
  /// `_` if unspecified. A float32 or half float gets the fewest digits that give it back.
  [[nodiscard]] Term term() const;

  /// Zero except while `gradient` runs an op again.
  [[nodiscard]] const Tangent& tangent() const { return tangent_; }
  [[nodiscard]] bool varies() const { return !tangent_.is_zero(); }
  [[nodiscard]] Number with_tangent(Tangent tangent) const;
  [[nodiscard]] Number as_variable(Variable variable) const { return with_tangent(Tangent(variable)); }
  /// With a tangent of zero.
  [[nodiscard]] Number constant() const { return with_tangent({}); }
  /// This number, now also a function of `operand`. An unspecified `slope` marks a kink.
  [[nodiscard]] Number with_slope(const Number& operand, const Number& slope) const;
  /// This number at a tie or kink, where its derivatives by all that `rival` depends on are unspecified.
  [[nodiscard]] Number kinked_by(const Number& rival) const { return with_slope(rival, unspecified(dtype_)); }
  /// By one variable, as a number of that variable's dtype.
  [[nodiscard]] Number derivative(Variable variable, DType dtype) const;

 private:
  /// Epsilons allowed for one operation: vector maths libraries promise one or two, and the reference
  /// rounds as much as a float64 target does.
  static constexpr double roundings = 4;

  explicit Number(DType dtype) : dtype_(dtype) {}
  [[nodiscard]] Number converted_to(DType dtype) const;
  static Number computed_in_half(DType dtype, double value, double magnitude, double inherited);

  double real_ = 0;
  double error_ = 0;
  std::int64_t integer_ = 0;
  Tangent tangent_;
  DType dtype_;
  bool specified_ = false;
};

// These run for each element, so they are here to be inlined.

inline Number Number::of_int(DType dtype, std::int64_t value) {
  Number number(dtype);
  const std::int64_t greatest = facts_of(dtype).greatest;
  if (is_int(dtype) && (value > greatest || value < -greatest - 1)) return number;
  number.specified_ = true;
  number.integer_ = dtype == DType::boolean ? static_cast<std::int64_t>(value != 0) : value;
  number.real_ = rounded_to(dtype, number.integer_);
  return number;
}

inline Number Number::of_real(DType dtype, double value) {
  if (dtype == DType::boolean) return of_bool(value != 0);
  if (is_int(dtype)) {
    return std::abs(value) < 0x1p63 ? of_int(dtype, static_cast<std::int64_t>(value)) : unspecified(dtype);
  }
  Number number(dtype);
  number.specified_ = true;
  number.real_ = rounded_to(dtype, value);
  return number;
}

inline Number Number::computed(DType dtype, double value, double magnitude, double inherited) {
  if (is_half(dtype)) return computed_in_half(dtype, value, magnitude, inherited);
  const DTypeFacts& facts = facts_of(dtype);
  Number number(dtype);
  number.real_ = value;
  number.error_ =
      inherited + roundings * facts.epsilon * magnitude + facts.smallest;  // `smallest` covers underflow
  number.specified_ = magnitude + number.error_ < facts.largest;
  return number;
}

inline Number Number::with_tangent(Tangent tangent) const {
  Number number(dtype_);
  number.real_ = real_;
  number.error_ = error_;
  number.integer_ = integer_;
  number.tangent_ = std::move(tangent);
  number.specified_ = specified_;
  return number;
}

// Both operands have one dtype. The result is unspecified if either is.
Number operator+(const Number& a, const Number& b);
Number operator-(const Number& a, const Number& b);
Number operator*(const Number& a, const Number& b);
Number operator/(const Number& a, const Number& b);
Number operator-(const Number& a);
Number floor_divide(const Number& a, const Number& b);
Number mod(const Number& a, const Number& b);
Number pow(const Number& a, const Number& b);
Number maximum(const Number& a, const Number& b);
Number minimum(const Number& a, const Number& b);
Number equal(const Number& a, const Number& b);
Number less(const Number& a, const Number& b);
Number logical_and(const Number& a, const Number& b);
Number logical_or(const Number& a, const Number& b);
Number logical_not(const Number& a);

/// Whether rounding could decide which of the two is larger, or they are equal.
bool may_tie(const Number& a, const Number& b);

/// A half float that a library may have rounded once more on the way. Any other number stays as it is.
Number rounded_again(const Number& x);

/// The bound holds for every order of summation. Half floats are added in float32, and rounded once.
Number sum(DType dtype, std::span<const Number> terms);
/// The same for an op that may round after each term.
Number stepwise_sum(DType dtype, std::span<const Number> terms);

}  // namespace dimfuzz::reference
