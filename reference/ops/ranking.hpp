// Rows in order of size, and the results that are read off them. Ties give those several right answers.
#pragma once

#include "reference/tensor.hpp"

namespace dimfuzz::reference {

struct Entry {
  Point at;
  Number value;
};

struct Row {
  /// By rank; equal ones keep their order.
  std::vector<Entry> entries;
  /// False if an entry is NaN or unspecified, and they have no order.
  bool is_ranked = false;

  [[nodiscard]] std::int64_t length() const { return std::ssize(entries); }
};

/// The rows of a tensor along some axes. Copies are cheap.
class Ranking {
 public:
  Ranking(const Tensor& x, const Dims& axes, bool descending);

  [[nodiscard]] const Dims& axes() const { return axes_; }
  /// The tensor's type without the axes.
  [[nodiscard]] const Type& others() const { return others_; }
  [[nodiscard]] const Row& row(const Point& at) const;

 private:
  Dims axes_;
  Type others_;
  std::shared_ptr<std::vector<Row>> rows_;
  /// Where each row is in `rows_`.
  Tensor numbers_;
};

/// Which entries may take a place.
enum class Freedom {
  /// The one of that rank.
  none,
  /// Any that is equal to it.
  ties,
  /// Any that may take one of the places.
  order,
};

/// The first entries of each row along `places`: their values, then their indices into each axis.
std::vector<Tensor> first_entries(const Ranking& ranking, const Dim& places, Freedom freedom);

/// How many entries of a row are kept. Rounding may leave a choice.
struct Count {
  std::int64_t least;
  std::int64_t most;
};
using CountAt = std::function<std::optional<Count>(const Point& at, const Row& row)>;

/// True for the first entries of each row along one axis; unspecified in a row without a count.
Tensor first_mask(const Type& type, const Ranking& ranking, const CountAt& count);

}  // namespace dimfuzz::reference
