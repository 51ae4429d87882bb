#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "reference/call.hpp"
#include "reference/functions.hpp"
#include "reference/invoke.hpp"
#include "reference/ops/ctc_lattice.hpp"
#include "reference/ops/operands.hpp"
#include "reference/ops/parts.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

using Numbers = std::vector<Number>;

void require_independent(const Dims& dims, const Dims& axes) {
  for (const Dim& dim : dims) {
    require(!overlap(dim.dependencies(), axes), "dim {} may not depend on {}", dim, axes);
  }
}

const Dim& classes_of(const Tensor& labels) {
  const std::optional<Dim>& classes = labels.type().sparse_dim;
  if (!classes || !is_int(labels.dtype())) throw Invalid("labels are ints with a sparse_dim");
  return *classes;
}

/// The dim that a parameter names, or else the tensor's feature dim.
Dim class_axis(const Tensor& x, const std::optional<Dim>& named) {
  if (named) return *named;
  if (const std::optional<Dim>& feature_dim = x.type().feature_dim) return *feature_dim;
  throw Invalid("the classes are not named, and the tensor has no feature_dim");
}

Tensor log_softmax(const Tensor& logits, const Dim& axis) {
  return tensor_of("log_softmax", {{"a", logits}, {"axis", axis}});
}

Results cross_entropy(const Call& call) {
  const Tensor& x = call.tensor("estimated");
  const Tensor& target = call.tensor("target");
  const Dim& axis = call.dim("axis");
  const Type type{x.type().without({axis}).dims, x.dtype()};
  require_independent(type.dims, {axis});
  require(contains_all(x.dims(), target.dims()), "'target' may only have the dims {}", x.dims());

  const std::string& given_as = call.text("estimated_type");
  const Tensor log_prob = given_as == "logits" ? log_softmax(x, axis)
                          : given_as == "probs"
                              ? tabulate(x.type(), [&](const Point& at) { return log(x[at]); })
                              : x;
  if (is_int(target.dtype())) {
    require(classes_of(target) == axis && !contains(target.dims(), axis),
            "dim {} must be the labels' sparse_dim, and none of their dims", axis);
    const Tensor picked = tensor_of("gather", {{"source", log_prob}, {"indices", target}});
    return {tabulate(type, [&](const Point& at) { return -picked[at]; })};
  }

  require(target.dtype() == x.dtype(), "'target' must be {}", name_of(x.dtype()));
  require<MissingDim>(contains(target.dims(), axis), "'target' lacks dim {}", axis);
  const Tensor terms = tabulate(x.type(), [&](const Point& at) {
    const Number term = target[at] * log_prob[at];
    // 0 by convention, NaN by the formula.
    const bool is_open = target[at].real() == 0 && !log_prob[at].is_finite();
    return is_open ? Number::unspecified(x.dtype()).kinked_by(term) : term;
  });
  return {
      tabulate(type, [&](const Point& at) { return -sum(x.dtype(), elements_along(terms, {axis}, at)); })};
}

Tensor one_hot(const Tensor& labels, DType dtype) {
  const Dim& classes = classes_of(labels);
  for_each_point(labels.dims(), {}, [&](const Point& at) {
    const Number label = labels[at];
    require(label.specified() && label.integer() >= 0 && label.integer() < classes.size(at),
            "a label is outside dim {}", classes);
  });
  return tabulate(Type{labels.dims(), dtype}.with({classes}), [&](const Point& at) {
    return Number::of_int(dtype, labels[at].integer() == at[classes] ? 1 : 0);
  });
}

Tensor smoothing_of(const Call& call, DType dtype) {
  if (call.is_tensor(call["smoothing"])) return call.tensor("smoothing");
  // A library may round the number to the dtype before or after it computes with it.
  const double amount = call.number("smoothing", DType::float64).real();
  return scalar(Number::computed(dtype, amount, std::abs(amount), 0));
}

Results label_smoothing(const Call& call) {
  const Tensor& given = call.tensor("prob");
  const bool is_sparse = is_int(given.dtype());
  const Tensor smoothing = smoothing_of(call, is_sparse ? DType::float32 : given.dtype());
  const Tensor prob = is_sparse ? one_hot(given, smoothing.dtype()) : given;
  const Dim axis = is_sparse ? classes_of(given) : class_axis(prob, call.optional_dim("axis"));
  require(call.optional_dim("axis").value_or(axis) == axis, "'axis' must be the labels' sparse_dim");
  const Dims rows = prob.type().without({axis}).dims;
  require(axis.largest() > 1, "dim {} has no other class to share with", axis);
  require(smoothing.dtype() == prob.dtype() && contains_all(rows, smoothing.dims()),
          "'smoothing' must be {} and may only vary over {}", name_of(prob.dtype()), rows);

  Type type = prob.type();
  if (call.is_tensor(call["smoothing"])) type.feature_dim.reset();
  const Number one = Number::of_int(type.dtype, 1);
  return {tabulate(type, [&](const Point& at) {
    const std::int64_t classes = axis.size(at);
    const Number kept = one - smoothing[at];
    const Number floor = (one - kept) / Number::of_int(type.dtype, classes - 1);
    const Number smoothed = prob[at] * (one - Number::of_int(type.dtype, classes) * floor) + floor;
    return classes > 1 ? smoothed : Number::unspecified(type.dtype).kinked_by(smoothed);
  })};
}

/// The dims over which two operands' sequences along `axes` are paired.
Dims paired_rows(const Type& first, const Type& second, const Dims& axes) {
  Dims rows = first.without({axes[0]}).dims | second.without({axes[1]}).dims;
  require(!overlap(rows, axes), "one of {} is spatial in one operand only", axes);
  require_independent(rows, axes);
  for (const Dim& axis : axes) {
    require(contains_all(rows, axis.dependencies()), "dim {} may only depend on {}", axis, rows);
  }
  return rows;
}

/// Levenshtein's recurrence. `row[j]` is the distance from the part of `a` so far to `j` elements of `b`.
std::int64_t distance(const Numbers& a, const Numbers& b) {
  std::vector<std::int64_t> row(b.size() + 1);
  std::ranges::iota(row, 0);
  for (const Number& symbol : a) {
    const std::vector<std::int64_t> above = row;
    ++row[0];
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::int64_t substitution = symbol.integer() == b[j - 1].integer() ? 0 : 1;
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + substitution});
    }
  }
  return row.back();
}

Results edit_distance(const Call& call) {
  const Tensor& a = call.tensor("a");
  const Tensor& b = call.tensor("b");
  const Dims axes{call.dim("a_spatial_dim"), call.dim("b_spatial_dim")};
  const Type type{paired_rows(a.type(), b.type(), axes), call.dtype("dtype")};
  require(a.dtype() == b.dtype(), "operands are {} and {}", name_of(a.dtype()), name_of(b.dtype()));
  spend(volume(type.dims) * axes[0].largest() * axes[1].largest());
  return {tabulate(type, [&](const Point& at) {
    const Numbers from = elements_along(a, {axes[0]}, at);
    const Numbers to = elements_along(b, {axes[1]}, at);
    const bool is_known =
        std::ranges::all_of(from, &Number::specified) && std::ranges::all_of(to, &Number::specified);
    return is_known ? Number::of_int(type.dtype, distance(from, to)) : Number::unspecified(type.dtype);
  })};
}

std::int64_t blank_of(const Call& call, const Dim& classes) {
  const std::int64_t blank = call.integer("blank_index");
  require(blank >= 0 && blank < classes.largest(), "the blank {} is outside dim {}", blank, classes);
  return blank;
}

Labels target_labels(const Numbers& targets, const Dim& classes, std::int64_t blank) {
  Labels labels;
  labels.reserve(targets.size());
  for (const Number& target : targets) {
    const std::int64_t label = target.integer();
    require(target.specified() && label >= 0 && label < classes.largest() && label != blank,
            "a target is the blank or outside dim {}", classes);
    labels.push_back(label);
  }
  return labels;
}

/// Whether one sequence's frames are all distributions, up to their scale.
bool has_proper_frames(const Tensor& log_prob, const Dim& time, const Dim& classes, const Point& at) {
  const auto is_proper = [](const Number& x) { return x.specified() && x.real() < HUGE_VAL; };
  bool all_proper = true;
  for_each_point({time}, at, [&](const Point& frame) {
    const Numbers scores = elements_along(log_prob, {classes}, frame);
    all_proper &= std::ranges::all_of(scores, is_proper) && std::ranges::any_of(scores, &Number::is_finite);
  });
  return all_proper;
}

Results ctc_loss(const Call& call) {
  const Tensor& logits = call.tensor("logits");
  const Tensor& targets = call.tensor("targets");
  const Dim& time = call.dim("input_spatial_dim");
  const Dim& position = call.dim("targets_spatial_dim");
  const Dim classes = class_axis(logits, std::nullopt);
  require(classes.is_static() && classes != time && !contains(targets.dims(), classes),
          "the classes {} must be static and have no other role", classes);
  require(classes_of(targets).is_static() && classes_of(targets).largest() <= classes.largest(),
          "the targets' sparse_dim must be static and no larger than dim {}", classes);
  const Type type{paired_rows(logits.type().without({classes}), targets.type(), {time, position}),
                  widened(logits.dtype())};
  require_independent(type.dims, {classes});

  // Each target counts, also one that lacks its batch and that no sequence reaches.
  target_labels(elements_along(targets, targets.dims(), {}), classes, blank_of(call, classes));

  const Topology topology{.blank = blank_of(call, classes), .label_loop = call.flag("label_loop")};
  const Tensor log_prob =
      converted(call.flag("logits_normalized") ? logits : log_softmax(logits, classes), type.dtype);
  const auto score_of = call.flag("max_approx") ? best_alignment : all_alignments;
  return {tabulate(type, [&](const Point& at) {
    const Labels labels = target_labels(elements_along(targets, {position}, at), classes, topology.blank);
    if (!has_proper_frames(log_prob, time, classes, at)) return Number::unspecified(type.dtype);
    const auto score = [&](std::int64_t frame, std::int64_t label) {
      return log_prob[at.with(time, frame).with(classes, label)];
    };
    Number total = score_of({topology, labels, time.size(at), type.dtype, score});
    // Going backwards, a library weighs each class by its share of the alignments, even if that is 0.
    for (const Number& each : elements_along(log_prob, {time, classes}, at)) {
      if (each.is_finite()) total = total.with_slope(each, Number::of_int(type.dtype, 0));
    }
    return total.is_finite() ? -total : Number::unspecified(type.dtype).kinked_by(total);
  })};
}

Number best_class(const Numbers& scores) {
  const auto best = std::ranges::max_element(scores, {}, &Number::real);
  const auto is_beaten = [&](const Number& score) { return score.real() < best->real(); };
  require(std::ranges::all_of(scores, &Number::specified) &&
              std::ranges::count_if(scores, is_beaten) == std::ssize(scores) - 1 && !std::isnan(best->real()),
          "a frame has no single best class");
  return Number::of_int(DType::int32, best - scores.begin());
}

Results ctc_greedy_decode(const Call& call) {
  const Tensor& logits = call.tensor("logits");
  const Dim& time = call.dim("in_spatial_dim");
  const Dim classes = class_axis(logits, call.optional_dim("wb_target_dim"));
  const Dims rows = logits.type().without({time, classes}).dims;
  require_independent(logits.dims(), {time, classes});
  const std::int64_t blank = blank_of(call, classes);
  const Dim labels = call.optional_dim("target_dim").value_or(classes);
  require(!call.has("target_dim") ||
              (labels.is_static() && labels.largest() == blank && blank == classes.largest() - 1),
          "'target_dim' must be static and lack only the blank, which must be the last class");

  const Tensor path = tabulate({rows | Dims{time}, DType::int32, labels}, [&](const Point& at) {
    return best_class(elements_along(logits, {classes}, at));
  });
  const Tensor emits = tabulate({path.dims(), DType::boolean}, [&](const Point& at) {
    const std::int64_t before = at[time] == 0 ? blank : path[at.with(time, at[time] - 1)].integer();
    return Number::of_bool(path[at].integer() != blank && path[at].integer() != before);
  });
  Arguments selection{{"tensor", path}, {"mask", emits}, {"dims", Dims{time}}};
  if (call.has("out_spatial_dim")) selection.emplace_back("out_dim", call.dim("out_spatial_dim"));
  return reference::invoke("masked_select", selection);
}

}  // namespace

void define_loss(Meanings& ops) {
  ops["cross_entropy"] = cross_entropy;
  ops["label_smoothing"] = label_smoothing;
  ops["edit_distance"] = edit_distance;
  ops["ctc_loss"] = ctc_loss;
  ops["ctc_greedy_decode"] = ctc_greedy_decode;
  define_durations(ops);
}

}  // namespace dimfuzz::reference
