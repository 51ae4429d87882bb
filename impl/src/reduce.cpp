#include "dimtag/reduce.hpp"

#include <ATen/ops/where.h>

#include <limits>
#include <utility>

#include "count.hpp"
#include "extreme.hpp"
#include "fail.hpp"
#include "half.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

at::Scalar extreme(DType dtype, bool highest) { return highest ? highest_of(dtype) : lowest_of(dtype); }

/// `source` with `neutral` in the padding that `valid` marks. Gains the dims of `valid` that it lacks.
Tensor masked(const Tensor& source, const std::optional<Tensor>& valid, const at::Scalar& neutral) {
  if (!valid) return source;
  const Dims dims = united(source.dims(), valid->dims());
  return {at::where(valid->raw_as(dims), source.raw_as(dims), neutral), dims};
}

/// A reduction, ready for ATen.
struct Reduction {
  /// With the neutral element in its padding.
  at::Tensor raw;
  /// Never empty, which to ATen would mean all axes.
  at::DimVector axes;
  Dims kept;
  std::optional<Tensor> valid;
};

Reduction prepare(const Tensor& source, const ReduceOptions& options, Takes takes,
                  const at::Scalar& neutral) {
  require_dtype(source, takes, "the source of this reduction");
  require_axes(source, options.axes);
  if (options.axes.empty()) return {.raw = source.raw().unsqueeze(0), .axes = {0}, .kept = source.dims()};

  Reduction reduction{.kept = without(source.dims(), options.axes)};
  if (options.use_mask) reduction.valid = valid_mask(options.axes, source.dims());
  reduction.raw = masked(source, reduction.valid, neutral).raw();
  for (const Dim& axis : options.axes) reduction.axes.push_back(source.axis_of(axis));
  return reduction;
}

/// For max and min, which ATen refuses on an axis without elements.
Reduction prepare_extremum(const Tensor& source, const ReduceOptions& options, bool highest_is_neutral) {
  Reduction reduction = prepare(source, options, Takes::numbers, extreme(source.dtype(), highest_is_neutral));
  for (const std::int64_t axis : reduction.axes) {
    if (reduction.raw.size(axis) == 0) reduction.raw = resized(reduction.raw, axis, 1);
  }
  return reduction;
}

/// The position of the first valid element that is the largest, or else the smallest.
Tensor position_of_extremum(const Tensor& source, const ReduceOptions& options, bool smallest) {
  const Reduction search = prepare(source, options, Takes::numbers, extreme(source.dtype(), smallest));
  const auto in_rows = [&](const at::Tensor& raw) {
    const at::Tensor ordered =
        Tensor(raw.expand(source.raw().sizes()), source.dims()).raw_as(chained(search.kept, options.axes));
    const std::int64_t width = count_of(options.axes);
    return resized(ordered.reshape({count_of(search.kept), width}), 1, std::max<std::int64_t>(width, 1));
  };
  const at::Tensor rows = in_rows(options.axes.empty() ? source.raw().detach() : search.raw.detach());
  at::Tensor positions;
  if (search.valid && options.axes.size() > 1) {
    // Padding may come first here, and ties with a valid element that is as extreme as the dtype allows.
    const at::Tensor best = smallest ? rows.amin(1, true) : rows.amax(1, true);
    positions =
        rows.eq(best).logical_and(in_rows(search.valid->raw_as(source.dims()))).to(at::kByte).argmax(1);
  } else {
    positions = smallest ? rows.argmin(1) : rows.argmax(1);
  }
  return result_of({&source, 1}, positions.view(shape_of(search.kept)), search.kept,
                   options.axes.size() == 1 ? std::optional(options.axes.front()) : std::nullopt);
}

Reduction prepare_logits(const Tensor& source, const AxisOptions& options) {
  return prepare(source, {.axes = {options.axis}, .use_mask = options.use_mask}, Takes::floats, -infinity);
}

/// CUDA has no `bmm` for integers. They take one path on all devices, so that the CPU's tests cover it.
at::Tensor batched_product(const at::Tensor& left, const at::Tensor& right) {
  if (left.is_floating_point()) return left.bmm(right);
  const at::Tensor product = left.new_zeros({left.size(0), left.size(1), right.size(2)});
  for (std::int64_t i = 0; i < left.size(2); ++i)
    product.add_(left.narrow(2, i, 1).mul(right.narrow(1, i, 1)));
  return product;
}

}  // namespace

Tensor count_reduced(const Tensor& source, const ReduceOptions& options) {
  const auto valid = options.use_mask ? valid_mask(options.axes, source.dims()) : std::nullopt;
  if (!valid) return as_tensor(count_of(options.axes), source.dtype());
  at::DimVector axes;
  for (const Dim& axis : common(options.axes, valid->dims())) axes.push_back(valid->axis_of(axis));
  const at::Tensor counts = valid->raw().sum(axes).mul(count_of(without(options.axes, valid->dims())));
  return {counts.to(source.dtype()), without(valid->dims(), options.axes)};
}

Tensor reduce_sum(const Tensor& source, const ReduceOptions& options) {
  const Reduction sum = prepare(source, options, Takes::numbers, 0);
  return moved_from(source, narrowed(widened(sum.raw).sum(sum.axes), source.dtype()), sum.kept);
}

Tensor reduce_mean(const Tensor& source, const ReduceOptions& options) {
  if (is_half(source.dtype())) {
    const Tensor mean = reduce_mean(widened(source), options);
    return computed_from(source, narrowed(mean.raw(), source.dtype()), mean.dims());
  }
  const auto [raw, axes, kept, valid] = prepare(source, options, Takes::floats, 0);
  if (!valid) return computed_from(source, raw.mean(axes), kept);
  const at::Tensor counts = count_reduced(source, options).raw_as(kept);
  // An empty sequence divides by 1, which keeps NaN out of its gradient.
  return computed_from(source, raw.sum(axes).div(counts.clamp_min(1)), kept);
}

Tensor reduce_max(const Tensor& source, const ReduceOptions& options) {
  const Reduction max = prepare_extremum(source, options, false);
  return moved_from(source, max.raw.amax(max.axes), max.kept);
}

Tensor reduce_min(const Tensor& source, const ReduceOptions& options) {
  const Reduction min = prepare_extremum(source, options, true);
  return moved_from(source, min.raw.amin(min.axes), min.kept);
}

Tensor reduce_logsumexp(const Tensor& source, const ReduceOptions& options) {
  const Reduction sum = prepare(source, options, Takes::floats, -infinity);
  return computed_from(source, narrowed(widened(sum.raw).logsumexp(sum.axes), source.dtype()), sum.kept);
}

Tensor reduce_logmeanexp(const Tensor& source, const ReduceOptions& options) {
  const Tensor sum = reduce_logsumexp(source, options);
  const at::Tensor counts = count_reduced(source, options).raw_as(sum.dims());
  return computed_from(source, sum.raw().sub(counts.log()), sum.dims());
}

Tensor reduce_any(const Tensor& source, const ReduceOptions& options) {
  const Reduction any = prepare(source, options, Takes::bools, false);
  return moved_from(source, any.raw.any(at::IntArrayRef(any.axes)), any.kept);
}

Tensor reduce_all(const Tensor& source, const ReduceOptions& options) {
  const Reduction all = prepare(source, options, Takes::bools, true);
  return moved_from(source, all.raw.all(at::IntArrayRef(all.axes)), all.kept);
}

Tensor reduce_argmax(const Tensor& source, const ReduceOptions& options) {
  return position_of_extremum(source, options, false);
}

Tensor reduce_argmin(const Tensor& source, const ReduceOptions& options) {
  return position_of_extremum(source, options, true);
}

Tensor reduce(const Tensor& source, ReduceMode mode, const ReduceOptions& options) {
  switch (mode) {
    case ReduceMode::sum:
      return reduce_sum(source, options);
    case ReduceMode::mean:
      return reduce_mean(source, options);
    case ReduceMode::max:
      return reduce_max(source, options);
    case ReduceMode::min:
      return reduce_min(source, options);
    case ReduceMode::logsumexp:
      return reduce_logsumexp(source, options);
    case ReduceMode::any:
      return reduce_any(source, options);
    case ReduceMode::all:
      return reduce_all(source, options);
    case ReduceMode::argmax:
      return reduce_argmax(source, options);
    case ReduceMode::argmin:
      return reduce_argmin(source, options);
  }
  std::unreachable();
}

Tensor reduce_out(const Tensor& source, ReduceMode mode, const ReduceOutOptions& options) {
  if (!source.feature_dim()) fail("a tensor over {} has no feature dim to reduce", describe(source.dims()));
  const Dim& features = *source.feature_dim();
  if (!features.is_static() || options.num_pieces < 1 || features.max_size() % options.num_pieces != 0) {
    fail("{} must be static and a multiple of {}", describe(features), options.num_pieces);
  }
  const Dim runs(features.max_size() / options.num_pieces, {.name = features.name() + ":reduced"});
  const Dim pieces(options.num_pieces, {.name = "pieces"});
  const Dims dims = spliced(source.dims(), features, {runs, pieces});
  const Tensor split = moved_from(source, source.raw().reshape(shape_of(dims)), dims, runs);
  return with_out_dim(reduce(split, mode, {.axes = {pieces}}), runs, options.out_dim).tensor;
}

Tensor softmax(const Tensor& source, const AxisOptions& options) {
  const Reduction logits = prepare_logits(source, options);
  return computed_from(source, logits.raw.softmax(logits.axes.front()), source.dims());
}

Tensor log_softmax(const Tensor& source, const AxisOptions& options) {
  const Reduction logits = prepare_logits(source, options);
  return computed_from(source, narrowed(widened(logits.raw).log_softmax(logits.axes.front()), source.dtype()),
                       source.dims());
}

Tensor cumsum(const Tensor& source, const Dim& axis) {
  require_dtype(source, Takes::numbers, "the source of cumsum");
  // The padding comes last, so no valid sum takes it in.
  return moved_from(source, source.raw().cumsum(source.axis_of(axis), source.dtype()), source.dims());
}

Tensor matmul(const Tensor& a, const Tensor& b, const ReduceOptions& options) {
  require_dtype(a, Takes::numbers, "an operand of matmul");
  const std::array operands{a, as_tensor(b, a.dtype())};
  for (const Tensor& operand : operands) require_axes(operand, options.axes);

  // Both sides are masked: 0 times the other side's NaN or inf would not be 0.
  const auto valid = options.use_mask ? valid_mask(options.axes, united(a.dims(), b.dims())) : std::nullopt;
  // Going backwards, a side's padding must not reach the other side's gradient. Nor may the result's padding
  // reach its own, as it would if only the other side has the dims that the lengths vary over.
  const auto factor = [&](const Tensor& x, const Tensor& other) {
    Dims guarded;
    if (other.raw().requires_grad()) guarded = without(x.dims(), other.dims());
    if (x.raw().requires_grad()) guarded = without(x.dims(), options.axes);
    return masked(masked(x, valid, 0), valid_mask(guarded, united(x.dims(), other.dims())), 0);
  };
  const Tensor left = factor(a, b);
  const Tensor right = factor(b, a);

  const Dims inner = common(left.dims(), options.axes);
  const Dims batch = without(common(left.dims(), right.dims()), inner);
  const Dims rows = without(left.dims(), right.dims());
  const Dims columns = without(right.dims(), left.dims());
  const auto matrices = [&](const Tensor& x, const Dims& down, const Dims& across) {
    return x.raw_as(chained(chained(batch, down), across))
        .reshape({count_of(batch), count_of(down), count_of(across)});
  };
  const at::Tensor product = batched_product(matrices(left, rows, inner), matrices(right, inner, columns));
  const Dims dims = chained(chained(batch, rows), columns);
  return result_of(operands, product.view(shape_of(dims)), dims, std::nullopt);
}

}  // namespace dimtag
