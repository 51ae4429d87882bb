#include "dimtag/mask.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/where.h>

#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// Positions in `axis`, as a tensor over `dims` that is sparse if it holds ints.
Tensor as_range(const at::Tensor& positions, Dims dims, const Dim& axis, DType dtype) {
  require_dtype(dtype, Takes::numbers, "a range");
  return {positions.to(dtype),
          std::move(dims),
          {.sparse_dim = c10::isFloatingType(dtype) ? std::nullopt : std::optional(axis)}};
}

}  // namespace

Tensor range_over_dim(const Dim& dim, std::optional<DType> dtype) {
  return as_range(at::arange(dim.max_size(), on_device(at::kLong)), {dim}, dim,
                  dtype ? *dtype : dim.sizes().dtype());
}

TensorAndDim range_over_dim_strided(const Dim& dim, const StridedRangeOptions& options) {
  const Ints stride = Ints::of(options.stride);
  if (has(stride.dims(), dim) || (stride - 1).any_negative()) {
    fail("a stride along {} must be above 0 and not vary over it", describe(dim));
  }
  const Dim strided = ceil_div(Ints::of(dim), stride).to_dim(dim.name() + ":strided");
  const Tensor positions = (stride * Ints::positions(strided)).tensor();
  return with_out_dim(as_range(positions.raw(), positions.dims(), dim, options.dtype), strided,
                      options.out_dim);
}

Tensor range_over_merged_dims(const Dims& dims, DType dtype) {
  if (dims.empty()) fail("a range over merged dims needs a dim");
  const Tensor positions(at::arange(count_of(dims), on_device(at::kLong)).view(shape_of(dims)), dims);
  return as_range(positions.raw(), dims, merge_dims(positions, {.dims = dims}).dim, dtype);
}

Tensor sequence_mask(const Dims& dims) {
  require_distinct(dims);
  Dims all;
  for (const Dim& dim : dims) {
    if (dim.is_ragged()) all = united(united(std::move(all), dim.dependencies()), {dim});
  }
  return valid_mask(all, all).value_or(Tensor(at::scalar_tensor(true, on_device(at::kBool)), {}));
}

Tensor num_elements_of_shape(const Dims& dims, bool use_mask) {
  require_distinct(dims);
  Dims all = dims;
  for (const Dim& dim : dims) all = united(std::move(all), dim.dependencies());
  const std::optional<Tensor> valid = use_mask ? valid_mask(dims, all) : std::nullopt;
  if (!valid) return Ints(count_of(dims)).tensor();
  const Dims rows = without(valid->dims(), dims);
  const at::Tensor counts =
      valid->raw_as(chained(rows, common(valid->dims(), dims))).flatten(std::ssize(rows)).sum(-1);
  return {counts.mul(count_of(without(dims, valid->dims()))), rows};
}

Tensor masked_fraction_of_shape(const Dims& dims, bool inverse) {
  const Tensor count = num_elements_of_shape(dims);
  const at::Tensor fraction = count.raw().to(at::kDouble).div(count_of(dims));
  return {(inverse ? fraction.reciprocal() : fraction).to(at::kFloat), count.dims()};
}

Tensor last_frame_position_of_dim(const Dim& dim) {
  const Tensor sizes = dim.sizes();
  return {sizes.raw().sub(1).clamp_min(0), sizes.dims(), {.sparse_dim = dim}};
}

Tensor linspace_over_dim(const Dim& dim, const LinspaceOptions& options) {
  require_dtype(options.dtype, Takes::floats, "a linspace");
  const Dims dims = chained(dim.dependencies(), {dim});
  const auto bound = [&](const Operand& operand) {
    const Tensor given = as_tensor(operand, options.dtype);
    require_axes(dim.sizes(), given.dims());
    return broadcast(given, dims);
  };
  const at::Tensor shares = at::arange(dim.max_size(), on_device(at::kDouble))
                                .div(dim.sizes().raw_as(dims).clamp_min(1))
                                .to(options.dtype);
  const at::Tensor start = bound(options.start);
  return {bound(options.end).sub(start).mul(shares).add(start), dims};
}

Tensor copy_masked(const Tensor& source, const Operand& mask_value, const std::optional<Dims>& dims) {
  const Dims& all = source.dims();
  if (dims) require_axes(source, *dims);
  const std::array operands{source, as_tensor(mask_value, source.dtype())};
  const Tensor& value = operands[1];
  require_axes(source, value.dims());
  if (shared_sparse_dim(operands, OnConflict::refuse) != source.sparse_dim()) {
    fail("indices into {} cannot mask a tensor that is not sparse", describe(*value.sparse_dim()));
  }
  const std::optional<Tensor> valid = valid_mask(dims.value_or(all), all);
  return valid ? moved_from(source, at::where(valid->raw_as(all), source.raw(), value.raw_as(all)), all)
               : source;
}

}  // namespace dimtag
