#include "module/parts.hpp"

#include <ATen/ops/empty.h>
#include <ATen/ops/full.h>
#include <c10/util/accumulate.h>

#include <cmath>

#include "attend.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {

std::int64_t width_of(const DimOrInt& dim) {
  const auto* given = std::get_if<Dim>(&dim);
  if (given == nullptr) return require_positive(std::get<std::int64_t>(dim), "a module's dim");
  if (!given->is_static() || given->max_size() == 0) {
    fail("a module's dim must be static and above 0, unlike {}", describe(*given));
  }
  return given->max_size();
}

Dim as_dim(const DimOrInt& dim, std::string name) {
  const std::int64_t width = width_of(dim);
  return std::holds_alternative<Dim>(dim) ? std::get<Dim>(dim) : Dim(width, {.name = std::move(name)});
}

std::int64_t require_positive(std::int64_t count, std::string_view what) {
  if (count < 1) fail("{} must be above 0, not {}", what, count);
  return count;
}

void require_even(const Dim& dim) {
  if (dim.max_size() % 2 != 0) fail("{} must be even to encode positions", describe(dim));
}

at::Tensor glorot(at::IntArrayRef shape) {
  const std::int64_t fans = (shape[0] + shape[1]) * c10::multiply_integers(shape.slice(2));
  const double limit = std::sqrt(6 / static_cast<double>(fans));
  return at::empty(shape, on_device(at::kFloat)).uniform_(-limit, limit);
}

at::Tensor filled(const Dims& dims, double value) {
  for (const Dim& dim : dims) width_of(dim);
  return at::full(shape_of(dims), value, on_device(at::kFloat));
}

void require_source(const Tensor& source, const Dims& in_dims) {
  require_axes(source, in_dims);
  if (source.dtype() != at::kFloat) {
    fail("a module's source over {} must be float32, not {}", describe(source.dims()),
         name_of(source.dtype()));
  }
  for (const Dim& dim : source.dims()) {
    if (has_any(dim.dependencies(), in_dims)) {
      fail("{} cannot depend on the features {}", describe(dim), describe(in_dims));
    }
  }
}

Dims batch_dims_of(const Tensor& source, const Dim& axis, const Dims& features) {
  const Dims own = chained({axis}, features);
  require_axes(source, own);
  require_sequences(source.dims(), own);
  return without(source.dims(), own);
}

void require_batch_dims(const Dims& state_dims, const Dims& batch_dims) {
  if (!std::ranges::is_permutation(state_dims, batch_dims)) {
    fail("a state over {} does not fit the batch dims {}", describe(state_dims), describe(batch_dims));
  }
}

TensorAndDim as_sequence(const Tensor& source, const SpatialDim& spatial_dim) {
  if (const auto* time = std::get_if<Dim>(&spatial_dim)) return {source, *time};
  const Dim step(1, {.name = "single_step"});
  return {moved_from(source, source.raw().unsqueeze(0), chained({step}, source.dims())), step};
}

Tensor as_given(const Tensor& result, const Dim& time, const SpatialDim& spatial_dim) {
  if (std::holds_alternative<Dim>(spatial_dim)) return result;
  return moved_from(result, result.raw().squeeze(result.axis_of(time)), without(result.dims(), {time}));
}

Tensor renamed(const Tensor& source, const Dim& dim, const Dim& name) {
  require_axes(source, {dim});
  return moved_from(source, source.raw(), spliced(source.dims(), dim, {name}), name);
}

Tensor part_of(const Tensor& source, const Dim& dim, std::int64_t start, const Dim& part) {
  const at::Tensor raw = source.raw().narrow(source.axis_of(dim), start, part.max_size());
  return moved_from(source, raw, spliced(source.dims(), dim, {part}), part);
}

}  // namespace dimtag
