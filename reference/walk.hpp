// The loop behind `for_each_cell`, `for_each_point` and `tabulate`.
#pragma once

#include <array>

#include "reference/dim.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {

/// Nested loops over some dims, row-major. It looks up a ragged dim's size once for each row, not each cell.
class Walk {
 public:
  /// Extends `at`. With `masked`, stays inside the sequences.
  Walk(const Dims& dims, const Point& at, bool masked);

  [[nodiscard]] std::int64_t volume() const { return volume_; }

  /// Calls `visit(point, flat_index)`.
  template <class Visit>
  void run(const Visit& visit) {
    spend(volume_ + 1);
    if (dims_.empty()) return visit(std::as_const(at_), 0);
    if (volume_ > 0) run_loop(0, 0, visit);
  }

 private:
  struct Loop {
    /// Its dim is ragged over dims that are set further out, so the loop can end where the row does.
    bool ends_with_row;
    /// A bit for each dim further out whose size is known only once this loop's dim is set.
    unsigned settles;
  };

  template <class Visit>
  void run_loop(std::size_t depth, std::int64_t row, const Visit& visit) {
    const Dim& dim = dims_[depth];
    const auto [ends_with_row, settles] = loops_[depth];
    const std::int64_t first = row * dim.largest();
    const bool is_innermost = depth + 1 == dims_.size();
    for (std::int64_t i = 0, end = ends_with_row ? dim.size(at_) : dim.largest(); i < end; ++i) {
      at_.set(dim, i);
      if (settles != 0 && !are_inside(settles)) continue;
      is_innermost ? visit(std::as_const(at_), first + i) : run_loop(depth + 1, first + i, visit);
    }
  }

  [[nodiscard]] bool are_inside(unsigned which) const;

  const Dims& dims_;
  std::int64_t volume_;
  Point at_;
  std::array<Loop, max_rank> loops_{};
};

}  // namespace dimfuzz::reference
