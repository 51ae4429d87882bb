#include "dimtag/packing.hpp"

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
  std::string name = "packed";
  for (const Dim& dim : dims) name += ":" + dim.name();
  return {rows, Tensor(picked, order), Dim(counts, {.name = name})};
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

/// True everywhere, over `dims` and the dims that they depend on.
Tensor everything_in(const Dims& dims) {
  require_distinct(dims);
  Dims all = dims;
  for (const Dim& dim : dims) all = united(std::move(all), dim.dependencies());
  return {at::scalar_tensor(true, on_device(at::kBool)).expand(shape_of(all)), all};
}

TensorAndDim pack_longest_first(const Tensor& source, const Dim& entries, const Dim& axis,
                                const std::optional<Dim>& out_dim) {
  if (has(entries.dependencies(), axis))
    fail("cannot sort {} by {}, which it depends on", describe(entries), describe(axis));
  const Selection selection = selection_of(everything_in({entries, axis}), {entries, axis});
  // Without `entries`, the axis runs to its largest size: only the mask tells what is inside.
  const Dim places(entries.max_size());
  const at::Tensor order = selection.mask.raw().sum(-1).argsort(/*stable=*/true, -1, /*descending=*/true);
  const Ints index = Ints::of(Tensor(order, chained(selection.rows, {places})));
  return masked_select(
      take(source, entries, index),
      {.mask = take(selection.mask, entries, index), .dims = {places, axis}, .out_dim = out_dim});
}

}  // namespace

TensorAndDim masked_select(const Tensor& source, const SelectOptions& options) {
  const Selection selection = selection_of(options.mask, options.dims);
  const auto& [rows, mask, packed] = selection;
  const Dims masked = common(source.dims(), mask.dims());
  const Dims extra = without(source.dims(), mask.dims());

  // Packs the numbers of the source's slices first, so that the slices themselves are copied once.
  const Tensor numbers(at::arange(count_of(masked), on_device(at::kLong)).view(shape_of(masked)), masked);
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

TensorAndDim pack_padded(const Tensor& source, const PackPaddedOptions& options) {
  const auto& [dims, enforce_sorted, out_dim] = options;
  require_axes(source, dims);
  if (enforce_sorted && dims.size() > 2)
    fail("can sort by length only with two dims, not with {}", describe(dims));
  if (enforce_sorted && dims.size() == 2) return pack_longest_first(source, dims[0], dims[1], out_dim);
  return masked_select(source, {.mask = everything_in(dims), .dims = dims, .out_dim = out_dim});
}

Tensor pad_packed(const Tensor& source, const PadPackedOptions& options) {
  require_axes(source, {options.in_dim});
  require_distinct(chained(without(source.dims(), {options.in_dim}), options.dims));
  return masked_scatter(
      source, {.mask = everything_in(options.dims), .dims = options.dims, .in_dim = options.in_dim});
}

}  // namespace dimtag
