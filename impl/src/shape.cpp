#include "dimtag/shape.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>

#include <numeric>

#include "dimtag/dims.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// Part of a sequence that is being put together.
struct Piece {
  at::Tensor raw;
  Ints length;
};

/// Joins pieces that are stored like `model`, except for their extents along `axis`, into `dim`.
TensorAndDim join(const Tensor& model, const Dim& axis, const std::vector<Piece>& pieces, const Dim& dim) {
  const std::int64_t along = model.axis_of(axis);
  std::vector<at::Tensor> raws;
  raws.reserve(pieces.size());
  for (const Piece& piece : pieces) raws.push_back(piece.raw);
  const at::Tensor raw = at::cat(raws, along);
  const auto stored_as = [&](const Dim& joined) {
    return moved_from(model, resized(raw, along, joined.max_size()), spliced(model.dims(), axis, {joined}),
                      joined);
  };

  const auto leading = std::span(pieces).first(pieces.size() - 1);
  if (std::ranges::none_of(leading, &Ints::varies, &Piece::length)) return {stored_as(dim), dim};

  // A position skips the padding of each piece that ends at or before it.
  const Ints position = Ints::positions(dim);
  Ints index = position;
  Ints end = 0;
  for (const Piece& piece : leading) {
    end = end + piece.length;
    index = index + clamp(position - end + 1, 0, 1) * (piece.raw.size(along) - piece.length);
  }
  const Dim with_gaps(raw.size(along));
  return {take(stored_as(with_gaps), with_gaps, index, dim), dim};
}

/// The three pieces of a padded sequence, and the dim of the whole.
struct PadLengths {
  Ints left;
  Ints middle;
  Ints right;
  Dim padded;
};

PadLengths pad_lengths(const Tensor& source, const Dim& axis, const Padding& padding,
                       const PadOptions& options) {
  const Ints left = Ints::of(padding.left);
  const Ints middle = Ints::lengths(axis, source.dims());
  const Ints right = Ints::of(padding.right);
  for (const Ints& amount : {left, right}) {
    if (!has_all(without(source.dims(), options.axes), amount.dims())) {
      fail("the amounts for {} may vary over the source's unpadded dims, not over {}", describe(axis),
           describe(amount.dims()));
    }
    if (amount.any_negative()) fail("an amount for {} is negative", describe(axis));
  }
  const bool is_int_zero = std::holds_alternative<std::int64_t>(padding.right) && right.value() == 0;
  const bool has_right = !is_int_zero || options.mode == PadMode::circular;
  const std::string name = axis.name() + ":padded";
  if (!options.handle_dynamic_dims && (left.varies() || (axis.is_ragged() && has_right))) {
    const Ints longest = Ints::lengths(axis, {});
    return {left.largest(), longest, right.largest(),
            (left.largest() + longest + right.largest()).to_dim(name)};
  }
  return {left, middle, right, (left + Ints::of(axis) + right).to_dim(name)};
}

TensorAndDim pad_with_value(const Tensor& source, const Dim& axis, const PadLengths& lengths,
                            const Tensor& value) {
  const at::Tensor fill = value.raw_as(source.dims());
  const auto filled = [&](const Ints& amount) {
    at::DimVector shape = shape_of(source.dims());
    shape[source.axis_of(axis)] = amount.largest().value();
    return Piece{fill.expand(shape), amount};
  };
  return join(source, axis, {filled(lengths.left), {source.raw(), lengths.middle}, filled(lengths.right)},
              lengths.padded);
}

/// How many elements of its own a sequence needs to be padded by `amount`.
Ints length_needed(const Ints& amount, PadMode mode) {
  if (mode == PadMode::circular) return amount;
  return mode == PadMode::replicate ? min(amount, 1) : amount + min(amount, 1);
}

/// Maps a position before or behind a sequence to the element that it repeats.
Ints repeated_position(const Ints& position, const Ints& length, PadMode mode) {
  if (mode == PadMode::circular) return position - floor_div(position, length) * length;
  if (mode == PadMode::replicate) return clamp(position, 0, length - 1);
  const Ints mirrored = max(position, 0 - position);
  return min(mirrored, 2 * (length - 1) - mirrored);
}

TensorAndDim pad_with_itself(const Tensor& source, const Dim& axis, const PadLengths& lengths, PadMode mode) {
  const auto& [left, middle, right, dim] = lengths;
  // Only a dim without any sequence stays empty when it is padded, and then none is too short.
  if (dim.max_size() > 0 &&
      (middle - length_needed(max(left, right), mode)).any_negative(without(source.dims(), {axis}))) {
    fail("a sequence of {} is too short to be padded with its own elements", describe(axis));
  }
  return {take(source, axis, repeated_position(Ints::positions(dim) - left, middle, mode), dim), dim};
}

/// The length of the longest chain of dependencies below `dim`.
int depth_of(const Dim& dim) {
  int depth = 0;
  for (const Dim& dependency : dim.dependencies()) depth = std::max(depth, depth_of(dependency) + 1);
  return depth;
}

Tensor pad_value(const Tensor& source, const PadOptions& options) {
  if (options.value && options.mode != PadMode::constant) {
    fail("padding {} takes a value only in the constant mode", describe(options.axes));
  }
  Tensor value = as_tensor(options.value.value_or(0), source.dtype());
  if (!has_all(without(source.dims(), options.axes), value.dims())) {
    fail("a value over {} cannot pad {} of {}", describe(value.dims()), describe(options.axes),
         describe(source.dims()));
  }
  return value;
}

Ints merged_sizes(const Dims& dims) {
  if (dims.empty()) return 1;
  const Dims rest(dims.begin() + 1, dims.end());
  const bool has_gaps =
      std::ranges::any_of(rest, &Dim::is_ragged) || has_any(rest, dims.front().dependencies());
  Ints sizes = has_gaps ? Ints::lengths(dims.front(), {}) : Ints::of(dims.front());
  for (const Dim& dim : rest) sizes = sizes * Ints::lengths(dim, {});
  return sizes;
}

/// The source of `split_dims` and its axis, grown to a multiple if the options say so.
TensorAndDim padded_for_split(const Tensor& source, const SplitOptions& options) {
  const Dim& axis = options.axis;
  Dims fixed = options.dims;
  const std::size_t dynamic_count = std::erase_if(fixed, std::not_fn(&Dim::is_static));
  const bool pads = options.pad_to_multiples.value_or(!axis.is_static() && dynamic_count == 1);
  const std::int64_t block = count_of(fixed);
  if (!pads || block == 0) return {source, axis};
  const Ints length = Ints::lengths(axis, source.dims());
  const Ints missing = ceil_div(length, block) * block - length;
  const auto [padded, dims] =
      pad(source, {.axes = {axis}, .padding = {{.right = missing.tensor()}}, .value = options.pad_value});
  return {padded, dims.front()};
}

void require_static(const Dims& dims, std::string_view op) {
  if (!std::ranges::all_of(dims, &Dim::is_static)) fail("{} needs static dims, not {}", op, describe(dims));
}

}  // namespace

TensorAndDims pad(const Tensor& source, const PadOptions& options) {
  const Dims& axes = options.axes;
  require_axes(source, axes);
  if (options.padding.size() != axes.size() ||
      (options.out_dims && options.out_dims->size() != axes.size())) {
    fail("pad needs one pair of amounts, and one out dim if any, for each of {}", describe(axes));
  }
  const Tensor value = pad_value(source, options);

  // A ragged axis goes before the axes that it depends on, while its lengths still apply.
  std::vector<std::size_t> order(axes.size());
  std::ranges::iota(order, 0);
  std::ranges::stable_sort(order, std::greater{}, [&](std::size_t i) { return depth_of(axes[i]); });

  TensorAndDims padded{source, axes};
  const auto update = [&](std::size_t i, TensorAndDim result) {
    padded.tensor = std::move(result.tensor);
    padded.dims[i] = std::move(result.dim);
  };
  for (const std::size_t i : order) {
    const PadLengths lengths = pad_lengths(source, axes[i], options.padding[i], options);
    update(i, options.mode == PadMode::constant
                  ? pad_with_value(padded.tensor, axes[i], lengths, value)
                  : pad_with_itself(padded.tensor, axes[i], lengths, options.mode));
  }
  if (!options.out_dims) return padded;
  for (const std::size_t i : order)
    update(i, with_out_dim(padded.tensor, padded.dims[i], (*options.out_dims)[i]));
  return padded;
}

TensorAndDim concat(const std::vector<TensorAndDim>& sources, const ConcatOptions& options) {
  if (sources.empty()) fail("concat needs a source");
  const auto& [first, first_axis] = sources.front();
  std::vector<Tensor> tensors;
  Dims others;
  for (const auto& [tensor, axis] : sources) {
    require_axes(tensor, {axis});
    tensors.push_back(as_tensor(tensor, first.dtype()));
    others = united(std::move(others), without(tensor.dims(), {axis}));
  }
  const std::optional<Dim> sparse_dim = shared_sparse_dim(tensors, OnConflict::refuse);
  const bool at_largest =
      !options.handle_dynamic_dims &&
      std::ranges::any_of(std::span(sources).first(sources.size() - 1),
                          [](const TensorAndDim& source) { return source.dim.is_ragged(); });

  const std::int64_t along = first.axis_of(first_axis);
  std::vector<Tensor> aligned;
  std::vector<Piece> pieces;
  Ints total = 0;
  for (const auto& [tensor, axis] : sources) {
    if (!options.allow_broadcast && tensor.dims().size() != others.size() + 1) {
      fail("a source over {} lacks some of {}; pass allow_broadcast if that is meant",
           describe(tensor.dims()), describe(others));
    }
    // A stand-in, because one source's axis may be among another's other dims.
    const Dim own(axis.max_size());
    const Tensor renamed = moved_from(tensor, tensor.raw(), spliced(tensor.dims(), axis, {own}), own);
    Dims dims = others;
    dims.insert(dims.begin() + along, own);
    aligned.push_back(moved_from(renamed, expanded(renamed, dims), dims));
    pieces.push_back({aligned.back().raw(), Ints::lengths(axis, at_largest ? Dims{} : others)});
    total = total + (at_largest ? pieces.back().length : Ints::of(axis));
  }
  const Dims& dims = aligned.front().dims();
  const Tensor model = result_of(aligned, pieces.front().raw, dims, sparse_dim);
  const auto [joined, dim] = join(model, dims[along], pieces, total.to_dim(first_axis.name() + ":concat"));
  return with_out_dim(joined, dim, options.out_dim);
}

Tensor concat_features(const std::vector<Tensor>& sources, const ConcatFeaturesOptions& options) {
  std::vector<TensorAndDim> pairs;
  pairs.reserve(sources.size());
  for (const Tensor& source : sources) pairs.push_back({source, feature_dim_of(source)});
  return concat(pairs, {.allow_broadcast = options.allow_broadcast}).tensor;
}

TensorAndDim merge_dims(const Tensor& source, const MergeOptions& options) {
  const Dims& merged = options.dims;
  require_axes(source, merged);
  if (merged.size() == 1) return with_out_dim(source, merged.front(), options.out_dim);

  const Dim dim = merged_sizes(merged).to_dim("merged");
  const auto first = std::ranges::find_first_of(source.dims(), merged);
  Dims dims = without(source.dims(), merged);
  dims.insert(dims.begin() + (first - source.dims().begin()), dim);
  const at::Tensor raw = source.raw_as(spliced(dims, dim, merged)).reshape(shape_of(dims));
  return with_out_dim(moved_from(source, raw, dims, dim), dim, options.out_dim);
}

Tensor split_dims(const Tensor& source, const SplitOptions& options) {
  require_axes(source, {options.axis});
  const auto [padded, axis] = padded_for_split(source, options);
  if (count_of(options.dims) != axis.max_size()) {
    fail("cannot split {} into {}", describe(axis), describe(options.dims));
  }
  const Dims dims = spliced(padded.dims(), axis, options.dims);
  return moved_from(source, padded.raw().reshape(shape_of(dims)), dims);
}

Tensor reshape(const Tensor& source, const Dims& in_dims, const Dims& out_dims) {
  require_axes(source, in_dims);
  if (in_dims.empty() || count_of(in_dims) != count_of(out_dims)) {
    fail("cannot reshape {} into {}", describe(in_dims), describe(out_dims));
  }
  const Dims others = without(source.dims(), in_dims);
  const Dims dims = chained(others, out_dims);
  return moved_from(source, source.raw_as(chained(others, in_dims)).reshape(shape_of(dims)), dims);
}

std::vector<Tensor> split(const Tensor& source, const PiecesOptions& options) {
  const auto& [axis, out_dims] = options;
  const std::int64_t along = source.axis_of(axis);
  require_static(chained({axis}, out_dims), "split");
  const at::DimVector sizes = shape_of(out_dims);
  if (sizes.empty() || std::reduce(sizes.begin(), sizes.end()) != axis.max_size()) {
    fail("the sizes of {} do not add up to that of {}", describe(out_dims), describe(axis));
  }
  std::vector<Tensor> pieces;
  std::int64_t start = 0;
  for (const Dim& dim : out_dims) {
    const at::Tensor raw = source.raw().narrow(along, start, dim.max_size());
    pieces.push_back(moved_from(source, raw, spliced(source.dims(), axis, {dim}), dim));
    start += dim.max_size();
  }
  return pieces;
}

TensorAndDim stack(const std::vector<Tensor>& sources, const std::optional<Dim>& out_dim) {
  if (sources.empty()) fail("stack needs a source");
  const Tensor& first = sources.front();
  std::vector<at::Tensor> raws;
  for (const Tensor& source : sources) {
    if (!std::ranges::is_permutation(source.dims(), first.dims())) {
      fail("cannot stack a tensor over {} on one over {}", describe(source.dims()), describe(first.dims()));
    }
    raws.push_back(as_tensor(source, first.dtype()).raw_as(first.dims()));
  }
  const Dim dim(std::ssize(sources), {.name = "stacked"});
  const std::optional<Dim> sparse_dim = shared_sparse_dim(sources, OnConflict::refuse);
  return with_out_dim(result_of(sources, at::stack(raws), chained({dim}, first.dims()), sparse_dim), dim,
                      out_dim);
}

std::vector<Tensor> unstack(const Tensor& source, const Dim& axis) {
  const std::int64_t along = source.axis_of(axis);
  require_static({axis}, "unstack");
  const Dims dims = without(source.dims(), {axis});
  std::vector<Tensor> slices;
  slices.reserve(axis.max_size());
  for (std::int64_t i = 0; i < axis.max_size(); ++i) {
    slices.push_back(moved_from(source, source.raw().select(along, i), dims));
  }
  return slices;
}

Tensor expand_dim(const Tensor& source, const Dim& dim) { return expand_dims(source, {dim}); }

Tensor expand_dims(const Tensor& source, const Dims& dims) {
  const Dims all = chained(dims, source.dims());
  return moved_from(source, expanded(source, all), all);
}

Tensor squeeze(const Tensor& source, const Dim& axis) {
  const std::int64_t along = source.axis_of(axis);
  if (!axis.is_static() || axis.max_size() != 1) {
    fail("only a static dim of size 1 can be squeezed, not {}", describe(axis));
  }
  return moved_from(source, source.raw().squeeze(along), without(source.dims(), {axis}));
}

TensorAndDim replace_dim(const Tensor& source, const ReplaceOptions& options) {
  const Dim& old = options.in_dim;
  if (options.out_dim) return with_out_dim(source, old, options.out_dim);
  const DimOptions labels{.name = old.name() + "'", .kind = old.kind()};
  const Dim twin = old.is_static() ? Dim(old.max_size(), labels) : Dim(old.sizes(), labels);
  return {replace_dim_v2(source, {.in_dim = old, .out_dim = twin}), twin};
}

Tensor replace_dim_v2(const Tensor& source, const ResizeOptions& options) {
  const auto& [in_dim, out_dim, allow_expand, allow_shrink] = options;
  const std::int64_t along = source.axis_of(in_dim);
  const std::int64_t growth = out_dim.max_size() - in_dim.max_size();
  if ((growth > 0 && !allow_expand) || (growth < 0 && !allow_shrink)) {
    fail("{} may not {} to {}", describe(in_dim), growth > 0 ? "expand" : "shrink", describe(out_dim));
  }
  return moved_from(source, resized(source.raw(), along, out_dim.max_size()),
                    spliced(source.dims(), in_dim, {out_dim}), out_dim);
}

}  // namespace dimtag
