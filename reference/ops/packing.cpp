#include <fmt/ranges.h>

#include <algorithm>

#include "reference/call.hpp"
#include "reference/ops/operands.hpp"
#include "reference/row_table.hpp"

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

  /// Cells are flat indices over `dims`.
  struct Row {
    /// In packing order.
    std::vector<std::int64_t> selected;
    /// Where each cell is among those, if it is.
    std::vector<std::optional<std::int64_t>> places;
  };

  [[nodiscard]] RowTable<Row> by_row() const {
    return {rows_, [&](const Point& at) { return row_at(at); }};
  }

  [[nodiscard]] Dim packed_dim(const RowTable<Row>& rows) const {
    return Dim(tabulate({rows_, DType::int32}, [&](const Point& at) {
      return Number::of_int(DType::int32, std::ssize(rows[at].selected));
    }));
  }

 private:
  [[nodiscard]] Row row_at(const Point& at) const {
    Row row;
    for_each_point(dims_, at, [&](const Point& point) {
      require(mask_[point].specified(), "the rows of the mask depend on the packed dims {}", dims_);
      if (mask_[point].truth()) row.selected.push_back(flat_index(dims_, point));
    });
    if (longest_first_) {
      const Dim& first = dims_.front();
      const auto entry_of = [&](std::int64_t cell) { return with_flat_index({}, dims_, cell)[first]; };
      std::vector<std::int64_t> lengths(first.largest());
      for (const std::int64_t cell : row.selected) ++lengths[entry_of(cell)];
      std::ranges::stable_sort(row.selected, std::greater{},
                               [&](std::int64_t cell) { return lengths[entry_of(cell)]; });
    }
    row.places.resize(volume(dims_));
    for (std::int64_t place = 0; place < std::ssize(row.selected); ++place)
      row.places[row.selected[place]] = place;
    return row;
  }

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
  const auto rows = selection.by_row();
  const Dim out = call.out_dim(selection.packed_dim(rows));
  Type type = x.type();
  type.dims = type.dims | selection.mask().dims();
  return {tabulate(type.without(selection.dims()).with({out}),
                   [&](const Point& at) {
                     const std::vector<std::int64_t>& cells = rows[at].selected;
                     if (at[out] >= std::ssize(cells)) return Number::unspecified(x.dtype());
                     return x[with_flat_index(at, selection.dims(), cells[at[out]])];
                   }),
          out};
}

Results unpack(const Call& call, const Selection& selection, const Term& backup_term) {
  const Tensor& x = call.tensor("source");
  const Dim& packed = call.dim("in_dim");
  Type type = x.type().without({packed}).with(selection.dims());
  type.dims = type.dims | selection.mask().dims();
  const auto rows = selection.by_row();
  require_same_sizes(packed, selection.packed_dim(rows));
  const bool has_backup = !backup_term.is<None>();
  const Tensor backup = call.operand(has_backup ? backup_term : Term{0}, x.dtype());
  require(contains_all(type.dims, backup.dims()), "'backup' may only have the dims {}", type.dims);
  if (has_backup) type = mixture({x, backup}, type.dims);

  Tensor result = tabulate(type, [&](const Point& at) {
    const std::optional<std::int64_t> place = rows[at].places.at(flat_index(selection.dims(), at));
    return place ? x[at.with(packed, *place)] : backup[at];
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
