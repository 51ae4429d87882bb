#include "dimtag/mask.hpp"

#include <ATen/core/List.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/where.h>

#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// What a mask picks, for packing and unpacking alike.
struct Selection {
  /// The mask's dims that are not packed.
  Dims rows;
  /// False in its padding, and stored with `rows` first, so that its row-major order is the packed order.
  Tensor mask;
  Dim packed;

  [[nodiscard]] Dims packed_dims() const { return chained(rows, {packed}); }
};

Selection selection_of(const Tensor& mask, const Dims& dims) {
  require_dtype(mask, Takes::bools, "a mask");
  require_axes(mask, dims);
  if (dims.empty()) fail("a mask over {} needs a dim to pack", describe(mask.dims()));
  const Dims rows = without(mask.dims(), dims);
  const Dims order = chained(rows, dims);
  const at::Tensor picked = Tensor(with_padding(mask, false), mask.dims()).raw_as(order);
  const Tensor counts(picked.flatten(std::ssize(rows)).sum(-1, false, at::kInt), rows);
  return {rows, Tensor(picked, order), Dim(counts, {.name = "packed"})};
}

/// `raw[mask]`, for ATen's indexing functions.
c10::List<std::optional<at::Tensor>> by_mask(const Tensor& mask) { return {std::optional(mask.raw())}; }

/// Copies the packed elements over the backup, whole slices at a time.
at::Tensor unpack(const Tensor& source, const Tensor& backup, const Selection& selection, const Dims& extra) {
  at::Tensor elements = expanded(source, chained(selection.packed_dims(), extra));
  if (selection.packed.is_ragged()) elements = elements.index(by_mask(selection.packed.mask()));
  at::Tensor result =
      expanded(backup, chained(selection.mask.dims(), extra)).clone(at::MemoryFormat::Contiguous);
  return result.index_put_(by_mask(selection.mask), elements);
}

/// For a source that also has some of the dims being unpacked, where each position has elements of its own.
at::Tensor unpack_by_rank(const Tensor& source, const Tensor& backup, const Selection& selection,
                          const Dims& dims) {
  const Tensor& mask = selection.mask;
  const at::Tensor ranks =
      mask.raw().flatten(std::ssize(selection.rows)).cumsum(-1).reshape(mask.raw().sizes());
  const Tensor spread = take(source, selection.packed, Ints::of(Tensor(ranks, mask.dims())) - 1);
  return at::where(mask.raw_as(dims), spread.raw_as(dims), backup.raw_as(dims));
}

}  // namespace

Tensor range_over_dim(const Dim& dim, std::optional<DType> dtype) {
  if (!dtype) dtype = dim.sizes().dtype();
  require_dtype(*dtype, Takes::numbers, "a range");
  return {at::arange(dim.max_size(), *dtype),
          {dim},
          {.sparse_dim = c10::isFloatingType(*dtype) ? std::nullopt : std::optional(dim)}};
}

Tensor sequence_mask(const Dims& dims) {
  require_distinct(dims);
  Dims all;
  for (const Dim& dim : dims) {
    if (dim.is_ragged()) all = united(united(std::move(all), dim.dependencies()), {dim});
  }
  return valid_mask(all, all).value_or(Tensor(at::scalar_tensor(true, at::kBool), {}));
}

TensorAndDim masked_select(const Tensor& source, const SelectOptions& options) {
  const Selection selection = selection_of(options.mask, options.dims);
  const auto& [rows, mask, packed] = selection;
  const Dims masked = common(source.dims(), mask.dims());
  const Dims extra = without(source.dims(), mask.dims());

  // Packs the numbers of the source's slices first, so that the slices themselves are copied once.
  const Tensor numbers(at::arange(count_of(masked), at::kLong).view(shape_of(masked)), masked);
  at::Tensor picks = numbers.raw_as(mask.dims()).masked_select(mask.raw());
  if (packed.is_ragged()) {
    picks = picks.new_zeros(shape_of(selection.packed_dims()))
                .masked_scatter_(packed.mask().raw(), picks)
                .flatten();
  }
  const at::Tensor slices =
      source.raw_as(chained(masked, extra)).reshape({count_of(masked), count_of(extra)});
  const Dims dims = chained(selection.packed_dims(), extra);
  const at::Tensor raw = slices.index_select(0, picks).view(shape_of(dims));
  return with_out_dim(moved_from(source, raw, dims, packed), packed, options.out_dim);
}

Tensor masked_scatter(const Tensor& source, const ScatterOptions& options) {
  const Selection selection = selection_of(options.mask, options.dims);
  const Tensor packed = with_out_dim(source, options.in_dim, selection.packed).tensor;
  const Tensor backup = as_tensor(options.backup ? Operand(*options.backup) : Operand(0), source.dtype());
  const std::array operands{source, backup};
  const std::optional<Dim> sparse_dim = shared_sparse_dim(operands, OnConflict::refuse);

  const Dims extra = without(without(packed.dims(), {selection.packed}), selection.mask.dims());
  const Dims dims = chained(selection.mask.dims(), extra);
  const at::Tensor raw = has_any(packed.dims(), options.dims)
                             ? unpack_by_rank(packed, backup, selection, dims)
                             : unpack(packed, backup, selection, extra);
  return result_of(operands, raw, dims, sparse_dim);
}

}  // namespace dimtag
