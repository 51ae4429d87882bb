#include "reference/domain.hpp"

namespace dimfuzz::reference {

bool some_sequence_reaches(const Dim& dim, const Dims& present, const Point& at) {
  bool reached = false;
  for_each_point(dim.dependencies() - present, at,
                 [&](const Point& row) { reached |= at[dim] < dim.size(row); });
  return reached;
}

Domain::Domain(const Dims& dims) : dims_(dims) {
  for (const Dim& dim : dims) {
    if (!dim.is_ragged()) continue;
    is_dense_ = false;
    if (!contains_all(dims, dim.dependencies()) && overlap(dim.dependencies(), dims))
      partly_determined_.push_back(dim);
  }
}

}  // namespace dimfuzz::reference
