// The parameters of a module: those that its constructor was given, and the rest from its seed.
#pragma once

#include <memory>
#include <string>

#include "reference/call.hpp"

namespace dimfuzz::reference {

/// The dtype of all parameters, and of all that modules compute.
inline constexpr DType module_dtype = DType::float32;

/// Makes parameters under one dotted prefix. Copies record theirs in the same list.
class Weights {
 public:
  explicit Weights(const Call& constructor);

  /// For a part of the module.
  Weights operator/(std::string_view part) const;

  // The values nest in the order of `dims`. The three differ only in what the seed gives.

  /// Mixes `fan_in` inputs into each output, and keeps their magnitude.
  [[nodiscard]] Tensor mixing(std::string_view name, const Dims& dims, std::int64_t fan_in) const;
  /// From 0.5 to 1.5.
  [[nodiscard]] Tensor positive(std::string_view name, const Dims& dims) const;
  /// From -1 to 1.
  [[nodiscard]] Tensor plain(std::string_view name, const Dims& dims) const;

  /// Throws Invalid if a parameter was given that has not been made.
  void require_all_used() const;
  /// All that have been made, as a `parameters` argument.
  [[nodiscard]] Term term() const;

 private:
  struct Store;
  [[nodiscard]] Tensor make(std::string_view name, const Dims& dims, double centre, double radius) const;

  std::shared_ptr<Store> store_;
  std::string prefix_;
};

}  // namespace dimfuzz::reference
