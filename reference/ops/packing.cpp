#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/ops/operands.hpp"

namespace dimfuzz::reference {
namespace {

/// Where a mask is true along `dims`, for each row of its other dims.
class Selection {
 public:
  /// With `longest_first`, the entries of the first of `dims` are taken in order of their length.
  Selection(Tensor mask, Dims dims, bool longest_first = false)
      : mask_(std::move(mask)),
        dims_(std::move(dims)),
        rows_(mask_.type().without(dims_).dims),
        longest_first_(longest_first) {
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
    if (longest_first_) {
      const Dim& first = dims_.front();
      std::vector<std::int64_t> lengths(first.largest());
      for (const Point& point : selected) ++lengths[point[first]];
      std::ranges::stable_sort(selected, std::greater{},
                               [&](const Point& point) { return lengths[point[first]]; });
    }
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
  bool longest_first_;
};

/// True inside the sequences of `dims`.
Tensor inside_of(const Dims& dims) {
  Dims all = dims;
  for (const Dim& dim : dims) all = dim.dependencies() | all;
  Tensor mask = tabulate({all, DType::boolean}, [](const Point&) { return Number::of_bool(true); });
  require(is_specified(mask), "the sequences of {} depend on further dims", dims);
  return mask;
}

Results pack(const Call& call, const Tensor& x, const Selection& selection) {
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

Results unpack(const Call& call, const Selection& selection, const Term& backup_term) {
  const Tensor& x = call.tensor("source");
  const Dim& packed = call.dim("in_dim");
  Type type = x.type().without({packed}).with(selection.dims());
  type.dims = type.dims | selection.mask().dims();
  require_same_sizes(packed, selection.packed_dim());
  const bool has_backup = !backup_term.is<None>();
  const Tensor backup = call.operand(has_backup ? backup_term : Term{0}, x.dtype());
  require(contains_all(type.dims, backup.dims()), "'backup' may only have the dims {}", type.dims);
  if (has_backup) type = mixture({x, backup}, type.dims);

  Tensor result = tabulate(type, [&](const Point& at) {
    const std::vector<Point> points = selection.points(at);
    const auto found = std::ranges::find_if(points, [&](const Point& point) {
      return std::ranges::all_of(selection.dims(), [&](const Dim& dim) { return point[dim] == at[dim]; });
    });
    return found == points.end() ? backup[at] : x[at.with(packed, found - points.begin())];
  });
  result.is_sparse_dim_open = has_backup && is_partly_sparse({x, backup});
  return {result};
}

Results masked_select(const Call& call) {
  return pack(call, call.tensor("tensor"), {call.mask("mask"), call.dims("dims")});
}

Results masked_scatter(const Call& call) {
  return unpack(call, {call.mask("mask"), call.dims("dims")}, call["backup"]);
}

Results pack_padded(const Call& call) {
  const Tensor& x = call.tensor("source");
  const Dims dims = call.dims("dims");
  require<MissingDim>(contains_all(x.dims(), dims), "the tensor over {} lacks some of {}", x.dims(), dims);
  const bool sorts = call.flag("enforce_sorted") && dims.size() > 1;
  require(!sorts || (dims.size() == 2 && !contains(dims[0].dependencies(), dims[1])),
          "'enforce_sorted' takes a dim of entries and one of their elements, not {}", dims);
  return pack(call, x, {inside_of(dims), dims, sorts});
}

Results pad_packed(const Call& call) {
  const Dims dims = call.dims("dims");
  return unpack(call, {inside_of(dims), dims}, Term{});
}

}  // namespace

void define_packing(Meanings& ops) {
  ops["masked_select"] = masked_select;
  ops["masked_scatter"] = masked_scatter;
  ops["pack_padded"] = pack_padded;
  ops["pad_packed"] = pad_packed;
}

}  // namespace dimfuzz::reference
