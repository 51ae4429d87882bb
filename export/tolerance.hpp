// The tolerances of an exported test. All are relative, or absolute for values below 1.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "check/verdict.hpp"

namespace dimfuzz {

/// What people write for this dtype; near the defaults of `torch.testing.assert_close`.
double ordinary_tolerance(DType dtype);

/// How far a right result may be from the element as a test prints it.
double error_bound(const reference::Number& element);

/// The plainest number that admits an error of `bound` and rejects one of `error`, if there is any.
std::optional<double> tolerance_between(double bound, double error);

struct WrongCell {
  std::size_t place;
  double error;
};

/// Where the failure's result is off from these row-major elements. Empty if it is about another result, or
/// does not say what the target gave.
std::vector<WrongCell> wrong_cells(std::span<const reference::Number> right, const Failure& failure);

}  // namespace dimfuzz
