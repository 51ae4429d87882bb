#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/operands.hpp"

namespace dimfuzz::reference {
namespace {

/// Where a mask is true along `dims`, for each row of its other dims.
class Selection {
 public:
  explicit Selection(const Call& call)
      : mask_(call.mask("mask")), dims_(call.dims("dims")), rows_(mask_.type().without(dims_).dims) {
    require(!dims_.empty(), "'dims' is empty");
  }

  [[nodiscard]] const Tensor& mask() const { return mask_; }
  [[nodiscard]] const Dims& dims() const { return dims_; }

  /// In packing order.
  [[nodiscard]] std::vector<Point> points(const Point& at) const {
    std::vector<Point> selected;
    for_each_point(dims_, at.only(rows_), [&](const Point& point) {
      require(mask_[point].specified(), "the rows of the mask depend on the packed dims {}", dims_);
      if (mask_[point].truth()) selected.push_back(point);
    });
    return selected;
  }

  [[nodiscard]] Dim packed_dim() const {
    return Dim(tabulate({rows_, DType::int32}, [&](const Point& row) {
      return Number::of_int(DType::int32, std::ssize(points(row)));
    }));
  }

 private:
  Tensor mask_;
  Dims dims_;
  Dims rows_;
};

Results masked_select(const Call& call) {
  const Selection selection(call);
  const Tensor& x = call.tensor("tensor");
  const Dim out = call.out_dim(selection.packed_dim());
  Type type = x.type();
  type.dims = type.dims | selection.mask().dims();
  return {tabulate(type.without(selection.dims()).with({out}),
                   [&](const Point& at) {
                     const std::vector<Point> points = selection.points(at);
                     if (at[out] >= std::ssize(points)) return Number::unspecified(x.dtype());
                     Point from = at;
                     for (const Dim& dim : selection.dims()) from.set(dim, points[at[out]][dim]);
                     return x[from];
                   }),
          out};
}

Results masked_scatter(const Call& call) {
  const Selection selection(call);
  const Tensor& x = call.tensor("source");
  const Dim& packed = call.dim("in_dim");
  Type type = x.type().without({packed}).with(selection.dims());
  type.dims = type.dims | selection.mask().dims();
  require_same_sizes(packed, selection.packed_dim());
  const Tensor backup = call.operand(call.has("backup") ? call["backup"] : Term{0}, x.dtype());
  require(contains_all(type.dims, backup.dims()), "'backup' may only have the dims {}", type.dims);
  if (call.has("backup")) type = mixture({x, backup}, type.dims);

  Tensor result = tabulate(type, [&](const Point& at) {
    const std::vector<Point> points = selection.points(at);
    const auto found = std::ranges::find_if(points, [&](const Point& point) {
      return std::ranges::all_of(selection.dims(), [&](const Dim& dim) { return point[dim] == at[dim]; });
    });
    return found == points.end() ? backup[at] : x[at.with(packed, found - points.begin())];
  });
  result.is_sparse_dim_open = call.has("backup") && is_partly_sparse({x, backup});
  return {result};
}

}  // namespace

void define_packing(Meanings& ops) {
  ops["masked_select"] = masked_select;
  ops["masked_scatter"] = masked_scatter;
}

}  // namespace dimfuzz::reference
