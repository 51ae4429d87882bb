#include "layout.hpp"

#include <ATen/ops/cat.h>
#include <ATen/ops/where.h>

#include <cmath>

#include "fail.hpp"
#include "host.hpp"

namespace dimtag {

bool has_all(const Dims& dims, const Dims& wanted) {
  return std::ranges::all_of(wanted, [&](const Dim& dim) { return has(dims, dim); });
}

bool has_any(const Dims& dims, const Dims& wanted) {
  return std::ranges::any_of(wanted, [&](const Dim& dim) { return has(dims, dim); });
}

Dims without(Dims dims, const Dims& unwanted) {
  std::erase_if(dims, [&](const Dim& dim) { return has(unwanted, dim); });
  return dims;
}

Dims common(Dims dims, const Dims& others) {
  std::erase_if(dims, [&](const Dim& dim) { return !has(others, dim); });
  return dims;
}

Dims united(Dims dims, const Dims& others) {
  for (const Dim& dim : others) {
    if (!has(dims, dim)) dims.push_back(dim);
  }
  return dims;
}

Dims chained(Dims dims, const Dims& others) {
  dims.append_range(others);
  return dims;
}

Dims spliced(Dims dims, const Dim& dim, const Dims& replacement) {
  dims.insert_range(dims.erase(std::ranges::find(dims, dim)), replacement);
  return dims;
}

void require_distinct(const Dims& dims) {
  for (const Dim& dim : dims) {
    if (std::ranges::count(dims, dim) > 1) fail("{} is repeated in {}", describe(dim), describe(dims));
  }
}

void require_axes(const Tensor& tensor, const Dims& axes) {
  require_distinct(axes);
  if (!has_all(tensor.dims(), axes)) {
    fail("a tensor over {} lacks {}", describe(tensor.dims()), describe(without(axes, tensor.dims())));
  }
}

at::DimVector shape_of(const Dims& dims) {
  at::DimVector shape;
  for (const Dim& dim : dims) shape.push_back(dim.max_size());
  return shape;
}

std::int64_t count_of(const Dims& dims) {
  std::int64_t count = 1;
  for (const Dim& dim : dims) {
    if (__builtin_mul_overflow(count, dim.max_size(), &count)) fail("{} is too large", describe(dims));
  }
  return count;
}

at::Tensor expanded(const Tensor& tensor, const Dims& order) {
  const at::Tensor raw = tensor.raw_as(order);
  return order.size() == tensor.dims().size() ? raw : raw.expand(shape_of(order));
}

at::Tensor broadcast(const Tensor& tensor, const Dims& order) {
  return tensor.raw().requires_grad() ? Tensor(expanded(tensor, order), order).raw() : tensor.raw_as(order);
}

at::Tensor resized(const at::Tensor& raw, std::int64_t axis, std::int64_t extent) {
  if (extent == raw.size(axis)) return raw;
  if (extent < raw.size(axis)) return raw.narrow(axis, 0, extent);
  at::DimVector missing(raw.sizes());
  missing[axis] = extent - raw.size(axis);
  return at::cat({raw, raw.new_zeros(missing)}, axis);
}

bool is_ragged_within(const Dim& dim, const Dims& within) {
  return dim.is_ragged() && has_all(within, dim.dependencies());
}

std::optional<Tensor> valid_mask(const Dims& axes, const Dims& within) {
  std::optional<Tensor> valid;
  for (const Dim& axis : axes) {
    if (!is_ragged_within(axis, within)) continue;
    Tensor mask = axis.mask();
    if (valid) {
      const Dims dims = united(valid->dims(), mask.dims());
      mask = Tensor(valid->raw_as(dims).logical_and(mask.raw_as(dims)), dims);
    }
    valid = std::move(mask);
  }
  return valid;
}

bool any_valid(const Tensor& flags, const Dims& within) {
  if (range_of(flags.raw()).high == 0) return false;
  const Dims dims = united(flags.dims(), within);
  if (count_of(dims) == 0) return false;
  const std::optional<Tensor> valid = valid_mask(dims, dims);
  return !valid || range_of(flags.raw_as(dims).logical_and(valid->raw_as(dims))).high > 0;
}

at::Tensor with_padding(const Tensor& tensor, const at::Scalar& fill) {
  return with_padding(tensor, tensor.dims(), fill);
}

at::Tensor with_padding(const Tensor& tensor, const Dims& order, const at::Scalar& fill) {
  const std::optional<Tensor> valid = valid_mask(order, order);
  const at::Tensor raw = expanded(tensor, order);
  return valid ? at::where(valid->raw_as(order), raw, fill) : raw;
}

bool is_surely_finite(const at::Tensor& raw) { return std::isfinite(raw.detach().sum().item<double>()); }

}  // namespace dimtag
