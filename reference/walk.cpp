#include "reference/walk.hpp"

#include <bit>

namespace dimfuzz::reference {

Walk::Walk(const Dims& dims, const Point& at, bool masked)
    : dims_(dims), volume_(reference::volume(dims)), at_(at) {
  if (!masked) return;
  for (std::size_t depth = 0; depth < dims.size(); ++depth) {
    bool has_rows = dims[depth].is_ragged();
    std::size_t deepest = depth;
    for (const Dim& rows : dims[depth].dependencies()) {
      const std::size_t place = std::ranges::find(dims, rows) - dims.begin();
      if (place < dims.size()) deepest = std::max(deepest, place);
      has_rows &= place < dims.size() || at.has(rows);
    }
    if (has_rows && deepest == depth) loops_[depth].ends_with_row = true;
    if (has_rows && deepest > depth) loops_[deepest].settles |= 1U << depth;
  }
}

bool Walk::are_inside(unsigned which) const {
  for (; which != 0; which &= which - 1) {
    const Dim& dim = dims_[std::countr_zero(which)];
    if (at_[dim] >= dim.size(at_)) return false;
  }
  return true;
}

}  // namespace dimfuzz::reference
