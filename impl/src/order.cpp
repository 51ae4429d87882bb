#include "dimtag/order.hpp"

#include <ATen/ops/searchsorted.h>
#include <ATen/ops/where.h>

#include <ranges>

#include "extreme.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// A tensor's sequences, with the dims that they run over as the last axis.
struct Sequences {
  Dims rows;
  at::Tensor elements;
  /// Nothing if they have no padding.
  std::optional<at::Tensor> valid;

  /// The positions in sorted order, with the padding last.
  [[nodiscard]] at::Tensor order(bool descending) const {
    at::Tensor by_value = elements.detach().argsort(/*stable=*/true, -1, descending);
    if (!valid) return by_value;
    // A second sort, because any value put in the padding could tie with an element.
    return by_value.gather(-1, valid->gather(-1, by_value).argsort(/*stable=*/true, -1, /*descending=*/true));
  }

  [[nodiscard]] at::Tensor padded_with(const at::Scalar& fill) const {
    return valid ? at::where(*valid, elements.detach(), fill) : elements.detach();
  }
};

at::Tensor flattened(const Tensor& tensor, const Dims& rows, const Dims& axes) {
  at::DimVector shape = shape_of(rows);
  shape.push_back(count_of(axes));
  return expanded(tensor, chained(rows, axes)).reshape(shape);
}

Sequences sequences_of(const Tensor& source, const Dims& axes, Takes takes = Takes::numbers) {
  require_dtype(source, takes, "a tensor that is put in order");
  require_axes(source, axes);
  const Dims rows = without(source.dims(), axes);
  const std::optional<Tensor> valid = valid_mask(axes, source.dims());
  return {rows, flattened(source, rows, axes),
          valid ? std::optional(flattened(*valid, rows, axes)) : std::nullopt};
}

void require_over_rows(const Dims& dims, const Dims& rows, std::string_view role) {
  if (!has_all(rows, dims)) fail("{} may vary over {}, not over {}", role, describe(rows), describe(dims));
}

void require_at_most_all(const Ints& k, const Dims& axes) {
  if (k.any_negative() || (count_of(axes) - k).any_negative()) {
    fail("k must lie from 0 to the {} places of {}", count_of(axes), describe(axes));
  }
}

Ints checked_count(const KeepCount& k, const Dims& rows, const Dims& axes) {
  Ints count = Ints::of(k);
  require_over_rows(count.dims(), rows, "k");
  require_at_most_all(count, axes);
  return count;
}

Dim k_dim_of(const TopKOptions& options, const Dims& rows) {
  if (!options.k && !options.k_dim) fail("top_k over {} needs k or k_dim", describe(options.axes));
  if (options.k_dim) require_at_most_all(options.k_dim->max_size(), options.axes);
  if (!options.k) return *options.k_dim;
  const Dim made = checked_count(*options.k, rows, options.axes).to_dim("top_k");
  if (options.k_dim) require_same_sizes(*options.k_dim, made);
  return options.k_dim.value_or(made);
}

/// True for the first `counts` of `order`. `counts` broadcasts over the rows.
Tensor leading(const Tensor& source, const Dims& dims, const at::Tensor& order, const at::Tensor& counts) {
  return computed_from(source, order.argsort(/*stable=*/true, -1, /*descending=*/false).lt(counts), dims);
}

}  // namespace

Sorted sort(const Tensor& source, const SortOptions& options) {
  const Sequences sequences = sequences_of(source, {options.axis});
  const Dim dim = Ints::of(options.axis).to_dim(options.axis.name() + ":sorted");
  const Dims dims = chained(sequences.rows, {dim});
  const at::Tensor order = sequences.order(options.descending);
  return {moved_from(source, sequences.elements.gather(-1, order), dims, dim),
          Tensor(order, dims, {.sparse_dim = options.axis}), dim};
}

TopK top_k(const Tensor& source, const TopKOptions& options) {
  if (options.axes.empty()) fail("top_k of a tensor over {} needs an axis", describe(source.dims()));
  const Sequences sequences = sequences_of(source, options.axes);
  const Dim dim = k_dim_of(options, sequences.rows);
  const Dims dims = chained(sequences.rows, {dim});
  at::Tensor places = sequences.valid ? sequences.order(/*descending=*/true).narrow(-1, 0, dim.max_size())
                                      : std::get<1>(sequences.elements.detach().topk(dim.max_size()));

  TopK top{moved_from(source, sequences.elements.gather(-1, places), dims, dim), {}, dim};
  for (const Dim& axis : options.axes | std::views::reverse) {
    const std::int64_t extent = std::max<std::int64_t>(axis.max_size(), 1);
    top.indices.insert(top.indices.begin(), Tensor(places.remainder(extent), dims, {.sparse_dim = axis}));
    places = places.div(extent, "floor");
  }
  return top;
}

Tensor top_k_mask(const Tensor& values, const TopKMaskOptions& options) {
  const Sequences sequences = sequences_of(values, {options.axis});
  const Dims dims = chained(sequences.rows, {options.axis});
  const Ints k = checked_count(options.k, sequences.rows, {options.axis});
  return leading(values, dims, sequences.order(/*descending=*/true), k.tensor().raw_as(dims));
}

Tensor top_p_mask(const Tensor& probs, const TopPMaskOptions& options) {
  const Sequences sequences = sequences_of(probs, {options.axis}, Takes::floats);
  const Tensor p = as_tensor(options.p, probs.dtype());
  require_over_rows(p.dims(), sequences.rows, "p");
  if (any_valid(Tensor(p.raw().lt(0).logical_or(p.raw().gt(1)), p.dims()), {})) {
    fail("p for {} must lie from 0 to 1", describe(options.axis));
  }
  if (options.min_tokens_to_keep < 0)
    fail("cannot keep {} of {}", options.min_tokens_to_keep, describe(options.axis));

  const Dims dims = chained(sequences.rows, {options.axis});
  const at::Tensor order = sequences.order(/*descending=*/true);
  const at::Tensor sums = sequences.padded_with(0).gather(-1, order).cumsum(-1);
  const at::Tensor within = sums.le(p.raw_as(dims)).sum(-1, /*keepdim=*/true);
  return leading(probs, dims, order,
                 within.add(options.one_more ? 1 : 0).clamp_min(options.min_tokens_to_keep));
}

Tensor search_sorted(const Tensor& sorted_seq, const Tensor& values, const SearchSortedOptions& options) {
  require_dtype(options.out_dtype, Takes::ints, "the result of search_sorted");
  const Sequences sequences = sequences_of(sorted_seq, {options.axis});
  require_axes(values, sequences.rows);
  const Dims extra = without(values.dims(), sequences.rows);
  const at::Tensor wanted = flattened(as_tensor(values, sorted_seq.dtype()), sequences.rows, extra).detach();

  at::Tensor places = at::searchsorted(sequences.padded_with(highest_of(sorted_seq.dtype())).contiguous(),
                                       wanted.contiguous(),
                                       /*out_int32=*/false, options.side == SearchSide::right);
  // The highest value would go behind the padding, which equals it.
  if (sequences.valid) places = places.minimum(sequences.valid->sum(-1, /*keepdim=*/true));
  const Dims dims = chained(sequences.rows, extra);
  return {places.reshape(shape_of(dims)).to(options.out_dtype), dims, {.sparse_dim = options.axis}};
}

}  // namespace dimtag
