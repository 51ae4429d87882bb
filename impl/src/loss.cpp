#include "dimtag/loss.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/where.h>

#include <limits>
#include <utility>

#include "dimtag/elementwise.hpp"
#include "dimtag/index.hpp"
#include "dimtag/mask.hpp"
#include "fail.hpp"
#include "half.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

constexpr double impossible = -std::numeric_limits<double>::infinity();

void require_independent(const Dims& dims, const Dims& axes) {
  for (const Dim& dim : dims) {
    if (has_any(dim.dependencies(), axes)) {
      fail("{} may not depend on {}", describe(dim), describe(common(dim.dependencies(), axes)));
    }
  }
}

/// `given`, or else the `feature_dim`.
Dim classes_of(const Tensor& scores, const std::optional<Dim>& given) {
  require_dtype(scores, Takes::floats, "the scores of classes");
  const std::optional<Dim>& classes = given ? given : scores.feature_dim();
  if (!classes) fail("a tensor over {} has no feature_dim to take for the classes", describe(scores.dims()));
  require_axes(scores, {*classes});
  return *classes;
}

void require_labels(const Tensor& labels, const std::optional<Dim>& classes) {
  require_dtype(labels, Takes::ints, "labels");
  if (!labels.sparse_dim()) fail("labels over {} need a sparse_dim", describe(labels.dims()));
  if (classes && classes != labels.sparse_dim()) {
    fail("labels in {} are no labels in {}", describe(*labels.sparse_dim()), describe(*classes));
  }
  if (classes && has(labels.dims(), *classes)) fail("labels in {} cannot have that dim", describe(*classes));
}

void require_blank(std::int64_t blank, const Dim& classes) {
  if (blank < 0 || blank >= classes.max_size()) fail("the blank {} is not in {}", blank, describe(classes));
}

/// `raw`, which is over `dims`, with `fill` in the padding of `axis`.
at::Tensor masked_along(const at::Tensor& raw, const Dims& dims, const Dim& axis, double fill) {
  return is_ragged_within(axis, dims) ? at::where(axis.mask().raw_as(dims), raw, fill) : raw;
}

Tensor log_probs_of(const Tensor& estimated, const Dim& axis, EstimatedType type) {
  if (type == EstimatedType::log_probs) return estimated;
  const at::Tensor raw = type == EstimatedType::probs
                             ? estimated.raw().log()
                             : widened(masked_along(estimated.raw(), estimated.dims(), axis, impossible))
                                   .log_softmax(estimated.axis_of(axis));
  return computed_from(estimated, narrowed(raw, estimated.dtype()), estimated.dims());
}

Tensor one_hot_as(DType dtype, const Tensor& labels, const std::optional<Dim>& axis) {
  require_labels(labels, axis ? axis : labels.sparse_dim());
  const Dim& classes = *labels.sparse_dim();
  const Tensor range = range_over_dim(classes, at::kLong);
  // Looking the labels up refuses those outside their sequence.
  return cast(compare_bc(gather(range, {.indices = labels}), Comparison::equal, range), dtype);
}

/// Sequences along two spatial dims, paired by the rows that their other dims broadcast to.
class Pairing {
 public:
  Pairing(Dims rows, const Dims& spatial) : rows_(std::move(rows)) {
    if (has_any(rows_, spatial)) fail("{} cannot be a row too", describe(common(rows_, spatial)));
    require_independent(rows_, spatial);
    for (const Dim& dim : spatial) {
      if (!has_all(rows_, dim.dependencies())) {
        fail("{} may depend only on {}", describe(dim), describe(rows_));
      }
    }
  }

  /// With one axis for all rows, and then `inner`. Takes no gradient from the padding.
  [[nodiscard]] at::Tensor by_row(const Tensor& tensor, const Dims& inner) const {
    const Dims dims = chained(rows_, inner);
    at::DimVector shape{count_of(rows_)};
    shape.append(shape_of(inner));
    return Tensor(expanded(tensor, dims), dims).raw().reshape(shape);
  }
  /// As an int64 column.
  [[nodiscard]] at::Tensor lengths(const Dim& dim) const {
    return by_row(dim.sizes(), {}).to(at::kLong).unsqueeze(1);
  }
  [[nodiscard]] Tensor result(const at::Tensor& raw) const { return {raw.reshape(shape_of(rows_)), rows_}; }

 private:
  Dims rows_;
};

/// Each row of a matrix moved right by `steps`, with `fill` coming in.
at::Tensor shifted(const at::Tensor& rows, std::int64_t steps, const at::Scalar& fill) {
  return at::cat({rows.new_full({rows.size(0), steps}, fill), rows}, 1).narrow(1, 0, rows.size(1));
}

/// The log-probability that one of several ways is taken.
at::Tensor any_of(at::TensorList ways, bool likeliest_only) {
  const at::Tensor stacked = at::stack(ways);
  if (likeliest_only) return stacked.amax(0);
  // The gradient of logsumexp is NaN where no way is possible.
  const at::Tensor has_none = stacked.eq(impossible).all(0);
  return stacked.masked_fill(has_none, 0).logsumexp(0).masked_fill(has_none, impossible);
}

void require_ctc_targets(const CtcOptions& options, const Dim& classes) {
  const Tensor& targets = options.targets;
  require_labels(targets, std::nullopt);
  require_axes(targets, {options.targets_spatial_dim});
  require_blank(options.blank_index, classes);
  const Dim& labels = *targets.sparse_dim();
  if (!classes.is_static() || !labels.is_static() || labels.max_size() > classes.max_size()) {
    fail("{} and {} must be static, and the first no larger", describe(labels), describe(classes));
  }
  const at::Tensor& raw = targets.raw();
  const at::Tensor is_bad =
      raw.lt(0).logical_or(raw.ge(classes.max_size())).logical_or(raw.eq(options.blank_index));
  if (any_valid(Tensor(is_bad, targets.dims()), {})) {
    fail("a target over {} is the blank or not in {}", describe(targets.dims()), describe(classes));
  }
}

}  // namespace

Tensor cross_entropy(const Tensor& estimated, const CrossEntropyOptions& options) {
  const auto& [target, axis, type] = options;
  const Dims& dims = estimated.dims();
  require_axes(estimated, united(target.dims(), {classes_of(estimated, axis)}));
  require_independent(dims, {axis});
  if (target.raw().is_floating_point()) {
    require_axes(target, {axis});
    const at::Tensor terms =
        broadcast(as_tensor(target, estimated.dtype()), dims).mul(log_probs_of(estimated, axis, type).raw());
    return computed_from(estimated, masked_along(terms, dims, axis, 0).sum(estimated.axis_of(axis)).neg(),
                         without(dims, {axis}));
  }

  require_labels(target, axis);
  // The log comes after the lookup, so that a class of probability 0 gets no NaN as its gradient.
  const bool takes_log = type == EstimatedType::probs;
  const Tensor picked =
      gather(takes_log ? estimated : log_probs_of(estimated, axis, type), {.indices = target});
  return computed_from(estimated, (takes_log ? picked.raw().log() : picked.raw()).neg(), picked.dims());
}

Tensor label_smoothing(const Tensor& prob, const Operand& smoothing, std::optional<Dim> axis) {
  const auto* varying = std::get_if<Tensor>(&smoothing);
  if (!prob.raw().is_floating_point()) {
    const Tensor dense = one_hot_as(varying != nullptr ? varying->dtype() : at::kFloat, prob, axis);
    return label_smoothing(dense, smoothing, prob.sparse_dim());
  }
  axis = classes_of(prob, axis);
  const Dims& dims = prob.dims();
  if (axis->max_size() < 2) fail("smoothing needs two classes or more, not {}", describe(*axis));
  const Tensor amount = as_tensor(smoothing, prob.dtype());
  require_axes(prob, chained(amount.dims(), {*axis}));

  const at::Tensor count = Ints::lengths(*axis, dims).tensor().raw_as(dims).to(prob.dtype());
  const at::Tensor floor = broadcast(amount, dims).div(count.sub(1).clamp_min(1));
  return computed_from(prob, prob.raw().mul(count.mul(floor).neg().add(1)).add(floor), dims);
}

Tensor ctc_loss(const Tensor& logits, const CtcOptions& options) {
  const Dim& time = options.input_spatial_dim;
  const Dim& along = options.targets_spatial_dim;
  const Dim classes = classes_of(logits, std::nullopt);
  require_axes(logits, {time, classes});
  require_ctc_targets(options, classes);
  if (along == classes) fail("the classes {} cannot be a spatial dim", describe(classes));
  const Pairing pairs(
      united(without(logits.dims(), {time, classes}), without(options.targets.dims(), {along})),
      {time, along, classes});

  // A state for each label, and one for the blanks before, between and after them.
  const at::Tensor labels =
      pairs.by_row(options.targets, {along}).to(at::kLong).clamp(0, classes.max_size() - 1);
  const at::Tensor states = labels.new_full({labels.size(0), (2 * labels.size(1)) + 1}, options.blank_index);
  states.slice(1, 1, std::nullopt, 2).copy_(labels);
  const at::Tensor is_label = states.ne(options.blank_index);
  const at::Tensor may_stay = options.label_loop ? is_label.new_ones({1}) : is_label.logical_not();
  const at::Tensor may_skip = options.label_loop ? states.ne(shifted(states, 2, 0)) : is_label;

  const at::Tensor frames = widened(pairs.by_row(logits, {time, classes}));
  const at::Tensor frame_counts = pairs.lengths(time);
  at::Tensor scores = frames.new_full(states.sizes(), impossible);
  scores.select(1, 0).zero_();
  for (std::int64_t t = 0; t < time.max_size(); ++t) {
    const at::Tensor is_inside = frame_counts.gt(t);
    const at::Tensor frame = at::where(is_inside, frames.select(1, t), 0);
    const at::Tensor reached =
        any_of({at::where(may_stay, scores, impossible), shifted(scores, 1, impossible),
                at::where(may_skip, shifted(scores, 2, impossible), impossible)},
               options.max_approx);
    const at::Tensor emitted = (options.logits_normalized ? frame : frame.log_softmax(1)).gather(1, states);
    scores = at::where(is_inside, reached.add(emitted), scores);
  }
  const at::Tensor last = pairs.lengths(along).mul(2);
  return pairs.result(
      any_of({scores.gather(1, last), shifted(scores, 1, impossible).gather(1, last)}, options.max_approx)
          .neg());
}

TensorAndDim ctc_greedy_decode(const Tensor& logits, const CtcDecodeOptions& options) {
  const Dim& time = options.in_spatial_dim;
  const Dim classes = classes_of(logits, options.wb_target_dim);
  require_axes(logits, {time, classes});
  require_independent(logits.dims(), {time, classes});
  require_blank(options.blank_index, classes);
  if (const std::optional<Dim>& labels = options.target_dim) {
    if (!labels->is_static() || labels->max_size() != options.blank_index ||
        classes.max_size() != options.blank_index + 1) {
      fail("{} must be static and lack only the blank, as the last class of {}", describe(*labels),
           describe(classes));
    }
  }

  const Dims rows = without(logits.dims(), {time, classes});
  const Dims dims = chained(rows, {time});
  const Dims order = chained(dims, {classes});
  const at::Tensor scores = masked_along(logits.raw_as(order), order, classes, impossible);
  const at::Tensor best = scores.argmax(-1).to(at::kInt).reshape({count_of(rows), time.max_size()});
  const at::Tensor is_kept = best.ne(options.blank_index).logical_and(best.ne(shifted(best, 1, -1)));
  return masked_select(
      Tensor(best.reshape(shape_of(dims)), dims, {.sparse_dim = options.target_dim.value_or(classes)}),
      {.mask = Tensor(is_kept.reshape(shape_of(dims)), dims),
       .dims = {time},
       .out_dim = options.out_spatial_dim});
}

Tensor edit_distance(const TensorAndDim& a, const TensorAndDim& b, DType dtype) {
  require_dtype(dtype, Takes::ints, "an edit distance");
  require_dtype(a.tensor, Takes::ints, "an operand of edit_distance");
  require_axes(a.tensor, {a.dim});
  require_axes(b.tensor, {b.dim});
  const Pairing pairs(united(without(a.tensor.dims(), {a.dim}), without(b.tensor.dims(), {b.dim})),
                      {a.dim, b.dim});
  const at::Tensor from = pairs.by_row(a.tensor, {a.dim});
  const at::Tensor to = pairs.by_row(as_tensor(b.tensor, a.tensor.dtype()), {b.dim});
  const at::Tensor lengths = pairs.lengths(a.dim);

  // From the part of `a` that has been read to each prefix of `b`.
  const at::Tensor prefixes = at::arange(to.size(1) + 1, on_device(at::kLong));
  at::Tensor costs = prefixes.expand({to.size(0), -1});
  for (std::int64_t i = 0; i < from.size(1); ++i) {
    const at::Tensor substituted = costs.narrow(1, 0, to.size(1)).add(to.ne(from.narrow(1, i, 1)));
    at::Tensor next = costs.add(1);
    next.narrow(1, 1, to.size(1)).clamp_max_(substituted);
    // Each insertion costs 1, so the best run of them is a running minimum.
    next = std::get<0>(next.sub(prefixes).cummin(1)).add(prefixes);
    costs = at::where(lengths.gt(i), next, costs);
  }
  return pairs.result(costs.gather(1, pairs.lengths(b.dim)).to(dtype));
}

}  // namespace dimtag
