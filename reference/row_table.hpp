// What an op works out once for each row, and then reads for each of the row's elements.
#pragma once

#include <memory>
#include <vector>

#include "reference/domain.hpp"

namespace dimfuzz::reference {

/// Like a tensor whose elements are of any type. Copies are cheap.
template <class Row>
class RowTable {
 public:
  /// Has `make(at)` where a tensor over `dims` has an element, and `Row()` in its other cells.
  RowTable(Dims dims, const std::function<Row(const Point&)>& make) : dims_(std::move(dims)) {
    std::vector<Row> rows(volume(dims_));
    const Domain domain(dims_);
    for_each_point(dims_, {}, [&](const Point& at) {
      if (domain.is_reached(at)) rows[flat_index(dims_, at)] = make(at);
    });
    rows_ = std::make_shared<const std::vector<Row>>(std::move(rows));
  }

  /// Ignores the point's other dims.
  const Row& operator[](const Point& at) const { return rows_->at(flat_index(dims_, at)); }

 private:
  Dims dims_;
  std::shared_ptr<const std::vector<Row>> rows_;
};

}  // namespace dimfuzz::reference
