#include <algorithm>
#include <cmath>

#include "generate/call.hpp"
#include "generate/recipes/lengths.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

enum class Scale { logits, probs, log_probs };

/// Scores along `classes` with a single best one. Now and then a class is impossible.
Operand draw_scores(Draft& draft, const Type& type, const Dim& classes, Scale scale) {
  require(volume(type.dims) <= 200, "the literal is large");
  const bool has_zeros = draft.uses(Trait::nonfinite, odds.often);
  const double spread = draft.choices.pick({1.0, 1.0, 0.1, 10.0});
  Choices bulk = draft.choices.branch();
  const Tensor logits = tabulate({type.dims, DType::float64}, [&](const Point& at) {
    if (has_zeros && at[classes] > 0 && bulk.happens(odds.sometimes))
      return Number::of_real(DType::float64, -HUGE_VAL);
    const std::int64_t hundredths = bulk.between(-30, 30) * 10 + at[classes];
    return Number::of_real(DType::float64, spread * static_cast<double>(hundredths) / 100);
  });
  return draw_literal(draft, tabulate(type, [&](const Point& at) {
                        if (scale == Scale::logits) return Number::of_real(type.dtype, logits[at].real());
                        double total = 0;
                        for (const Number& rival : elements_along(logits, {classes}, at))
                          total += std::exp(rival.real());
                        const double log_prob = logits[at].real() - std::log(total);
                        return Number::of_real(type.dtype,
                                               scale == Scale::probs ? std::exp(log_prob) : log_prob);
                      }));
}

/// Each label is inside the shortest sequence of `classes` that it meets among `rows`.
Operand draw_labels(Draft& draft, const Dims& dims, const Dim& classes, const Dims& rows) {
  const auto label = [&](const Point& at, Choices& choices) {
    std::int64_t count = classes.size(at);
    for_each_point(rows - dims, at, [&](const Point& row) { count = std::min(count, classes.size(row)); });
    return choices.below(std::max<std::int64_t>(count, 1));
  };
  return draw_ints(draft, {dims, label, classes, /*are_indices=*/true});
}

Dim draw_vocabulary(Draft& draft, std::int64_t size) { return draw_twin(draft, Dim(size)); }

Dims draw_rows(Draft& draft) {
  return with_rows(draw_superset(draft, {}, draft.choices.pick({1, 1, 1, 2, 0})));
}

void cross_entropy(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim axis = call.take_axis();
  const Type type = call.main_operand().value.type();
  const std::string given_as = call["estimated_type"].as<std::string>();
  call.set("axis", name_of(axis));
  if (given_as == "logits" || draft.choices.happens(odds.occasionally)) {
    call.set("estimated", call.main_operand().name);
  } else {
    call.set("estimated",
             draw_scores(draft, type, axis, given_as == "probs" ? Scale::probs : Scale::log_probs).name);
  }
  const Dims rows = draft.choices.happens(odds.occasionally) ? draw_subset(draft, call.rows())
                                                             : draft.choices.shuffled(call.rows());
  call.set("target", draft.choices.happens(odds.evenly)
                         ? draw_scores(draft, {rows | Dims{axis}, type.dtype}, axis, Scale::probs).name
                         : draw_labels(draft, rows, axis, call.rows()).name);
}

void label_smoothing(CallDraft& call) {
  Draft& draft = call.draft;
  call.require_dtypes(DTypes::floating);
  const Dim axis = call.take_axis();
  const Dims rows = call.rows();
  const Type type = call.main_operand().value.type();
  const bool is_sparse = draft.choices.happens(odds.evenly);
  call.set("prob", is_sparse                            ? draw_labels(draft, rows, axis, rows).name
                   : draft.choices.happens(odds.evenly) ? call.main_operand().name
                                                        : draw_scores(draft, type, axis, Scale::probs).name);
  call.set("axis", name_of(axis));
  if ((is_sparse || type.feature_dim == axis) && draft.choices.happens(odds.evenly)) call.omit("axis");

  call.set("smoothing", call.draw(Form::fraction, "smoothing"));
  if (!draft.choices.happens(odds.often)) return;
  Choices bulk = draft.choices.branch();
  const Tensor amounts = tabulate({draw_subset(draft, rows), type.dtype}, [&](const Point&) {
    return Number::of_real(type.dtype, static_cast<double>(bulk.between(0, 10)) / 10);
  });
  call.set("smoothing", draw_literal(draft, amounts).name);
}

/// One of two paired operands may lack rows, but not those that its own sequences are ragged over.
Dims draw_operand_dims(Draft& draft, const Dims& rows, const Dim& axis) {
  const Dims own = draft.choices.happens(odds.occasionally) ? draw_subset(draft, rows) : rows;
  return draft.choices.shuffled(draft.uses(Trait::partial, odds.sometimes) ? own | Dims{axis}
                                                                           : with_rows(own | Dims{axis}));
}

/// Few symbols, so that sequences have some in common.
void edit_distance(CallDraft& call) {
  Draft& draft = call.draft;
  const Dims rows = draw_rows(draft);
  const Dim a_dim = draw_lengths(draft, rows);
  const Dim b_dim = draft.choices.happens(odds.seldom) ? a_dim : draw_lengths(draft, rows);
  const DType dtype = draw_dtype(draft, DTypes::integer);
  const auto symbols =
      draft.uses(Trait::sparse_dim) ? std::optional(draw_vocabulary(draft, 3)) : std::nullopt;
  const auto symbol = [](const Point&, Choices& choices) { return choices.below(3); };
  const auto draw_sequences = [&](const Dim& axis) {
    const Dims dims = draw_operand_dims(draft, rows, axis);
    return draft.choices.happens(odds.sometimes)
               ? draw_tensor_over(draft, dims, dtype).name
               : draw_ints(draft, {dims, symbol, symbols, /*are_indices=*/true, dtype}).name;
  };
  call.set("a", draw_sequences(a_dim));
  call.set("a_spatial_dim", name_of(a_dim));
  call.set("b", draw_sequences(b_dim));
  call.set("b_spatial_dim", name_of(b_dim));
}

/// What both CTC ops start from. The blank is mostly the last class or the first.
struct Frames {
  explicit Frames(Draft& draft)
      : rows(draw_rows(draft)),
        time(draw_lengths(draft, rows)),
        classes(draw_vocabulary(draft, draft.choices.pick({3, 2, 4}))),
        blank(draft.choices.pick<std::int64_t>({classes.largest() - 1, classes.largest() - 1, 0, 1})) {}

  [[nodiscard]] bool ends_with_blank() const { return blank == classes.largest() - 1; }

  [[nodiscard]] Type logits_type(Draft& draft) const {
    const Dims dims = draft.choices.shuffled(draw_operand_dims(draft, rows, time) | Dims{classes});
    return {dims, draw_dtype(draft, DTypes::floating), std::nullopt, classes};
  }

  Dims rows;
  Dim time;
  Dim classes;
  std::int64_t blank;
};

/// Most targets are short enough to have an alignment.
void ctc_loss(CallDraft& call) {
  Draft& draft = call.draft;
  const Frames frames(draft);
  const Scale scale = call["logits_normalized"].as<bool>() ? Scale::log_probs : Scale::logits;
  call.set("logits", draw_scores(draft, frames.logits_type(draft), frames.classes, scale).name);
  call.set("input_spatial_dim", name_of(frames.time));
  call.set("blank_index", {frames.blank});

  const Dim position =
      draft.choices.happens(odds.rarely) ? frames.time : draw_lengths(draft, frames.rows, frames.time);
  const std::int64_t labels = frames.classes.largest() - 1;
  const Dim vocabulary = frames.ends_with_blank() && draft.choices.happens(odds.evenly)
                             ? draw_vocabulary(draft, labels)
                             : frames.classes;
  const auto label = [&](const Point&, Choices& choices) {
    const std::int64_t drawn = choices.below(labels);
    return drawn < frames.blank ? drawn : drawn + 1;
  };
  const Dims dims = draw_operand_dims(draft, frames.rows, position);
  call.set("targets", draw_ints(draft, {dims, label, vocabulary, /*are_indices=*/true}).name);
  call.set("targets_spatial_dim", name_of(position));

  // Many libraries lack these, and would then skip the call.
  for (const auto* option : {"max_approx", "use_native_op", "label_loop"}) {
    if (draft.choices.happens(odds.evenly)) call.omit(option);
  }
}

void ctc_greedy_decode(CallDraft& call) {
  Draft& draft = call.draft;
  const Frames frames(draft);
  Type type = frames.logits_type(draft);
  call.omit("wb_target_dim");
  if (draft.choices.happens(odds.evenly)) {
    call.set("wb_target_dim", name_of(frames.classes));
    if (draft.choices.happens(odds.evenly)) type.feature_dim.reset();
  }
  call.set("logits", draw_scores(draft, type, frames.classes, Scale::logits).name);
  call.set("in_spatial_dim", name_of(frames.time));
  call.set("blank_index", {frames.blank});
  call.omit("target_dim");
  if (frames.ends_with_blank() && draft.choices.happens(odds.evenly))
    call.set("target_dim", name_of(draw_vocabulary(draft, frames.blank)));
}

/// Few classes, so that labels repeat.
void durations_from_path(CallDraft& call) {
  Draft& draft = call.draft;
  const Frames frames(draft);
  const auto label = [&](const Point&, Choices& choices) { return choices.below(frames.classes.largest()); };
  const auto classes = draft.uses(Trait::sparse_dim) ? std::optional(frames.classes) : std::nullopt;
  call.set("path", draw_ints(draft, {draft.choices.shuffled(frames.rows | Dims{frames.time}), label, classes,
                                     /*are_indices=*/true})
                       .name);
  call.set("path_spatial_dim", name_of(frames.time));
  call.set("blank_index", {frames.blank});
  call.omit("targets_spatial_dim");
  if (!draft.choices.happens(odds.often)) return;
  const Dim states = call.result_dims().front();
  const std::int64_t per_label = call.schema().name == "ctc_durations_from_path" ? 2 : 1;
  const Tensor labels = tabulate(states.sizes().type(), [&](const Point& row) {
    return Number::of_int(DType::int32, (states.size(row) - 1) / per_label);
  });
  call.set("targets_spatial_dim", name_of(copy_of(draft, Dim(labels))));
}

}  // namespace

void loss_recipes(Recipes& recipes) {
  recipes["cross_entropy"] = cross_entropy;
  recipes["label_smoothing"] = label_smoothing;
  recipes["edit_distance"] = edit_distance;
  recipes["ctc_loss"] = ctc_loss;
  recipes["ctc_greedy_decode"] = ctc_greedy_decode;
  recipes["ctc_durations_from_path"] = recipes["ctc_no_label_loop_blank_durations_from_path"] =
      durations_from_path;
}

}  // namespace dimfuzz
