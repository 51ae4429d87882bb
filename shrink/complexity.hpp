// The order of cases. It is read off their text, so the shrinker can ask it before anything is run.
#pragma once

#include <compare>
#include <cstdint>

#include "lang/case.hpp"

namespace dimfuzz {

/// Compared field by field.
struct Complexity {
  std::int64_t ops = 0;
  std::int64_t statements = 0;
  std::int64_t axes = 0;
  /// A model's inputs that are padded past their longest sequence. One more sequence is the likelier batch.
  std::int64_t spare_widths = 0;
  std::int64_t sequences = 0;
  /// Before `sizes`, so that shrinking does not turn a failure into a bug of empty tensors.
  std::int64_t empty_sequences = 0;
  std::int64_t sizes = 0;
  std::int64_t storage_options = 0;
  std::int64_t arguments = 0;
  double values = 0;

  auto operator<=>(const Complexity&) const = default;
};

Complexity complexity_of(const Case& program);

}  // namespace dimfuzz
