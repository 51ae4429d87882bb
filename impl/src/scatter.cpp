#include <ATen/ops/arange.h>
#include <ATen/ops/ones_like.h>
#include <ATen/ops/scalar_tensor.h>
#include <ATen/ops/where.h>

#include "dimtag/index.hpp"
#include "extreme.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// A scatter as matrices, with one row for each position of the dims that stay.
struct Routes {
  at::Tensor elements;
  /// The cell of each element. The padding goes to one more cell, behind the last.
  at::Tensor targets;
  std::int64_t cells;

  /// `reduction` is as ATen names it. A cell that gets nothing holds 0.
  [[nodiscard]] at::Tensor reduce(const at::Tensor& values, std::string_view reduction) const {
    return zeros_for(values).scatter_reduce(1, targets, values, reduction, /*include_self=*/false);
  }
  [[nodiscard]] at::Tensor sum(const at::Tensor& values) const {
    return zeros_for(values).scatter_add(1, targets, values);
  }
  /// For each element, the value of its cell.
  [[nodiscard]] at::Tensor look_up(const at::Tensor& by_cell) const { return by_cell.gather(1, targets); }
  [[nodiscard]] at::Tensor zeros_for(const at::Tensor& values) const {
    return values.new_zeros({values.size(0), cells + 1});
  }
};

at::Tensor as_matrix(const Tensor& tensor, const Dims& down, const Dims& across) {
  return expanded(tensor, chained(down, across)).reshape({count_of(down), count_of(across)});
}

Dims out_dims_of(const ScatterReduceOptions& options) {
  if (options.out_dims) return *options.out_dims;
  if (!options.indices.sparse_dim()) {
    fail("a scatter along {} needs out dims, or indices with a sparse_dim", describe(options.indices_dims));
  }
  return {*options.indices.sparse_dim()};
}

void require_fitting_dims(const Tensor& source, const ScatterReduceOptions& options, const Dims& outs) {
  if (options.indices_dims.empty() || outs.empty()) {
    fail("cannot scatter from {} into {}", describe(options.indices_dims), describe(outs));
  }
  require_axes(options.indices, options.indices_dims);
  require_axes(source, options.indices.dims());
  require_distinct(chained(without(source.dims(), options.indices_dims), outs));
  const Dims extra = without(source.dims(), options.indices.dims());
  for (const Dim& out : outs) {
    if (has_any(extra, out.dependencies())) {
      fail("{} depends on one of {}, which the indices lack", describe(out), describe(extra));
    }
  }
}

void require_in_range(const Tensor& indices, const Dims& axes, const Dims& outs) {
  const Dims rows = without(indices.dims(), axes);
  const std::int64_t cells = count_of(outs);
  const at::Tensor index = as_matrix(indices, rows, axes);
  at::Tensor misses = index.lt(0).logical_or(index.ge(cells));
  if (const auto valid = valid_mask(outs, chained(rows, outs)); valid && cells > 0) {
    misses =
        misses.logical_or(as_matrix(*valid, rows, outs).gather(1, index.clamp(0, cells - 1)).logical_not());
  }
  const Dims dims = chained(rows, axes);
  if (any_valid(Tensor(misses.reshape(shape_of(dims)), dims), {})) {
    fail("an index over {} lies outside its sequence of {}", describe(indices.dims()), describe(outs));
  }
}

Routes routes_of(const Tensor& source, const ScatterReduceOptions& options, const Dims& outs) {
  const Dims& axes = options.indices_dims;
  require_dtype(options.indices, Takes::ints, "indices");
  const Tensor indices(options.indices.raw().to(at::kLong), options.indices.dims());
  require_in_range(indices, axes, outs);

  const Dims kept = without(source.dims(), axes);
  Routes routes{as_matrix(source, kept, axes), as_matrix(indices, kept, axes), count_of(outs)};
  const Dims& masked = options.use_mask ? source.dims() : indices.dims();
  if (const auto valid = valid_mask(masked, masked)) {
    const at::Tensor is_sent = as_matrix(*valid, kept, axes);
    routes.elements = at::where(is_sent, routes.elements, 0);
    routes.targets = at::where(is_sent, routes.targets, routes.cells);
  }
  return routes;
}

/// The first element of each cell that attains its "amax" or "amin".
at::Tensor winners(const Routes& routes, std::string_view extremum) {
  const at::Tensor values = routes.elements.detach();
  const std::int64_t count = values.size(1);
  const at::Tensor wins =
      values.eq(routes.look_up(routes.reduce(values, extremum))).logical_or(values.isnan());
  return routes.reduce(at::where(wins, at::arange(count, on_device(at::kLong)), count), "amin");
}

/// By position, because ATen's own gradient gives a share to the value that a cell starts from.
at::Tensor extrema(const Routes& routes, std::string_view extremum) {
  const std::int64_t extent = std::max<std::int64_t>(routes.elements.size(1), 1);
  return resized(routes.elements, 1, extent).gather(1, winners(routes, extremum));
}

/// `log(sum(exp(x)) / divisors)` for each cell, without overflow.
at::Tensor log_sum_exp(const Routes& routes, const at::Tensor& divisors) {
  const at::Tensor largest = extrema(routes, "amax");
  const at::Tensor shift = largest.detach();
  const at::Tensor is_finite = shift.isfinite();
  const at::Tensor exponents =
      at::where(routes.look_up(is_finite), routes.elements.sub(routes.look_up(shift)), 0);
  return at::where(is_finite, routes.sum(exponents.exp()).div(divisors).log().add(shift), largest);
}

at::Tensor reduced(const Routes& routes, ScatterMode mode, const at::Tensor& counts) {
  switch (mode) {
    case ScatterMode::sum:
      return routes.sum(routes.elements);
    case ScatterMode::max:
      return extrema(routes, "amax");
    case ScatterMode::min:
      return extrema(routes, "amin");
    case ScatterMode::mean:
      return routes.sum(routes.elements).div(counts.clamp_min(1));
    case ScatterMode::logsumexp:
      return log_sum_exp(routes, at::ones_like(counts));
    case ScatterMode::logmeanexp:
      return log_sum_exp(routes, counts.clamp_min(1));
    case ScatterMode::argmax:
      return winners(routes, "amax");
  }
  std::unreachable();
}

at::Tensor fill_of(const ScatterReduceOptions& options, DType dtype) {
  using enum ScatterMode;
  if (options.fill_value) return as_tensor(*options.fill_value, dtype).raw_as({});
  if (options.mode == sum || options.mode == mean) return at::scalar_tensor(0, on_device(dtype));
  if (options.mode == argmax) return at::scalar_tensor(-1, on_device(dtype));
  return at::scalar_tensor(options.mode == min ? highest_of(dtype) : lowest_of(dtype), on_device(dtype));
}

}  // namespace

Tensor scatter(const Tensor& source, const ScatterReduceOptions& options) {
  using enum ScatterMode;
  const Dims& axes = options.indices_dims;
  const ScatterMode mode = options.mode;
  const bool needs_floats = mode == mean || mode == logsumexp || mode == logmeanexp;
  require_dtype(source, needs_floats ? Takes::floats : Takes::numbers, "the source of this scatter");
  if (mode == argmax && axes.size() != 1) fail("an argmax is over one dim, not over {}", describe(axes));
  const Dims outs = out_dims_of(options);
  require_fitting_dims(source, options, outs);

  const Routes routes = routes_of(source, options, outs);
  const at::Tensor counts = routes.sum(at::ones_like(routes.targets));
  const at::Tensor cells = reduced(routes, mode, counts);
  const Dims dims = chained(without(source.dims(), axes), outs);
  const at::Tensor raw = at::where(counts.gt(0), cells, fill_of(options, cells.scalar_type()))
                             .narrow(1, 0, routes.cells)
                             .reshape(shape_of(dims));
  if (mode == argmax) return {raw, dims, {.sparse_dim = axes.front()}};
  return needs_floats ? computed_from(source, raw, dims) : moved_from(source, raw, dims);
}

}  // namespace dimtag
