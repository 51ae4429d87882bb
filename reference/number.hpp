// One element, and arithmetic that carries its error bound and whether it is specified.
#pragma once

#include <cstdint>
#include <span>

#include "lang/case.hpp"
#include "lang/dtype.hpp"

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
  [[nodiscard]] double real() const { return real_; }
  [[nodiscard]] std::int64_t integer() const { return integer_; }
  [[nodiscard]] bool truth() const { return real_ != 0; }
  /// How far a correct float may lie from `real()`. Zero for floats that were only moved.
  [[nodiscard]] double error() const { return error_; }

  [[nodiscard]] Number to(DType dtype) const;
  /// As a target would hold it: rounded to the dtype, and exact from then on.
  [[nodiscard]] Number stored() const;
  /// Whether a target is right to give `got` for this element.
  [[nodiscard]] bool admits(const Number& got) const;
  /// `_` if unspecified. A float32 gets the fewest digits that give it back.
  [[nodiscard]] Term term() const;

 private:
  explicit Number(DType dtype) : dtype_(dtype) {}

  double real_ = 0;
  double error_ = 0;
  std::int64_t integer_ = 0;
  DType dtype_;
  bool specified_ = false;
};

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

Number exp(const Number& a);
Number log(const Number& a);
Number sin(const Number& a);
Number cos(const Number& a);

/// The bound holds for every order of summation.
Number sum(DType dtype, std::span<const Number> terms);

}  // namespace dimfuzz::reference
