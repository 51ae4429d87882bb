#include "export/tolerance.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <ranges>

namespace dimfuzz {
namespace {

using reference::Number;

double scale_of(const Number& element) { return std::max(1.0, std::abs(element.real())); }

double as_printed(const Number& element) { return Number::of_term(DType::float64, element.term()).real(); }

double parsed(const std::string& number) { return std::strtod(number.c_str(), nullptr); }

/// Goes through text, so that the result prints with no more digits than it was given.
double decimal(double digits, int exponent) { return parsed(fmt::format("{:.0f}e{}", digits, exponent)); }

int exponent_of(double value) { return static_cast<int>(std::floor(std::log10(value))); }

double error_of(const Number& right, double got) {
  if (!right.is_finite() || !std::isfinite(got)) return std::numeric_limits<double>::infinity();
  return std::abs(got - as_printed(right)) / scale_of(right);
}

}  // namespace

double ordinary_tolerance(DType dtype) { return facts_of(dtype).ordinary_tolerance; }

double error_bound(const Number& element) {
  if (!element.is_finite() || !is_float(element.dtype())) return 0;
  return (element.error() + std::abs(as_printed(element) - element.real())) / scale_of(element);
}

std::optional<double> tolerance_between(double bound, double error) {
  if (error <= bound) return std::nullopt;
  // The margin is for machines that round the wrong result in another way.
  if (const double power = decimal(1, exponent_of(std::min(error / 2, 1.0))); power >= bound) return power;
  constexpr int most_digits = 3;
  for (int digits = 1; digits <= most_digits; ++digits) {
    const int exponent = exponent_of(bound) + 1 - digits;
    const double rounded_up = decimal(std::ceil(bound / decimal(1, exponent)), exponent);
    if (rounded_up < error) return rounded_up;
  }
  return std::nullopt;
}

std::vector<WrongCell> wrong_cells(std::span<const Number> right, const Failure& failure) {
  std::vector<WrongCell> wrong;
  if (failure.grid.cells.empty()) {
    for (const auto& [place, got] : failure.error.gross) {
      if (place < std::ssize(right) && !right[place].admits(Number::of_real(right[place].dtype(), got)))
        wrong.emplace_back(place, error_of(right[place], got));
    }
  }
  if (failure.grid.cells.size() != right.size()) return wrong;
  for (const auto& [place, cell] : std::views::enumerate(failure.grid.cells)) {
    if (cell.state != Grid::State::wrong) continue;
    const Number& element = right[place];
    // The failure wants what follows from the target's own inputs, which differ from the test's by rounding.
    const double same_result = std::max(1e-3, ordinary_tolerance(element.dtype()));
    if (!element.specified() || (element.is_finite() && error_of(element, parsed(cell.want)) > same_result))
      return {};
    wrong.emplace_back(place, error_of(element, Number::of_real(element.dtype(), parsed(cell.got)).real()));
  }
  return wrong;
}

}  // namespace dimfuzz
