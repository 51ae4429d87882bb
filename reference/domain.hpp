// Which elements a tensor over some dims has.
#pragma once

#include "reference/dim.hpp"

namespace dimfuzz::reference {

/// A dim whose tensor has only some of the dims that it depends on runs to its largest size, but an index
/// that no matching sequence reaches never existed.
bool some_sequence_reaches(const Dim& dim, const Dims& present, const Point& at);

class Domain {
 public:
  /// Keeps a reference to `dims`.
  explicit Domain(const Dims& dims);

  /// Whether an element exists in this cell.
  [[nodiscard]] bool has(const Point& at) const {
    return is_dense_ || (is_inside(dims_, at) && is_reached(at));
  }
  /// The same for a point that is known to be inside the sequences.
  [[nodiscard]] bool is_reached(const Point& at) const {
    return std::ranges::all_of(partly_determined_,
                               [&](const Dim& dim) { return some_sequence_reaches(dim, dims_, at); });
  }

 private:
  const Dims& dims_;
  Dims partly_determined_;
  bool is_dense_ = true;
};

}  // namespace dimfuzz::reference
