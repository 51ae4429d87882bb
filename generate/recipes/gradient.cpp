#include <algorithm>

#include "generate/call.hpp"
#include "generate/recipes/sequences.hpp"
#include "reference/tape.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr std::size_t max_inputs = 2;

/// `y` is mostly the latest result that a gradient flows through, and each `x` a literal that it stems from.
void gradient(CallDraft& call) {
  Draft& draft = call.draft;
  const auto is_constant = [](const Operand& operand) { return operand.value.provenance.origin == nullptr; };
  if (std::ranges::all_of(draft.tensors(), is_constant)) draw_tensor(draft, DTypes::floating, 0);
  std::vector<Operand> tracked = draft.tensors();
  std::erase_if(tracked, is_constant);
  require(!tracked.empty(), "nothing requires a gradient");
  const Operand y = draft.choices.happens(odds.sometimes) ? draft.choices.pick(tracked) : tracked.back();

  std::vector<const RecordedStep*> literals = lineage(y.value);
  std::erase_if(literals, [](const RecordedStep* origin) { return origin->step.op != "tensor"; });
  Term::List xs;
  for (const RecordedStep* literal : draft.choices.shuffled(literals)) {
    const std::string& x = literal->step.results.front();
    if (xs.size() < max_inputs && draft.scope().contains(x)) xs.push_back(named(x));
  }
  require(!xs.empty(), "the inputs were dropped");
  call.set_main_operand("y", y);
  // With equal weights, many faults cancel.
  if (!draft.choices.happens(odds.sometimes)) {
    const Dims dims = draft.choices.happens(odds.sometimes) ? draw_subset(draft, y.dims()) : y.dims();
    call.set("seed", draw_tensor_over(draft, dims, y.value.dtype()).name);
  }
  // Each operand has backward code of its own, and asking for one more costs no new literal.
  for (const Term& x : xs) {
    call.set("x", x);
    call.add();
  }
}

/// Mostly one number. A tensor has moderate values, over some of `dims`.
Term draw_factor(CallDraft& call, std::string_view parameter, const Dims& dims) {
  Draft& draft = call.draft;
  const Form form = draft.choices.pick(call.schema()[parameter].forms);
  if (form != Form::tensor) return call.draw(form, parameter);
  const DType dtype = call.main_operand().value.dtype();
  Choices bulk = draft.choices.branch();
  const auto tenths = [&](const Point&) {
    return Number::of_real(dtype, static_cast<double>(bulk.between(0, 10)) / 10);
  };
  return draw_literal(draft, tabulate({draw_subset(draft, dims), dtype}, tenths)).name;
}

void scaled_gradient(CallDraft& call) {
  const Operand source = call.main_operand();
  call.set("source", source.name);
  call.set("scale", draw_factor(call, "scale", source.dims()));
  if (call.schema().find("shift") == nullptr) return;
  call.omit("shift");
  if (!call.draft.choices.happens(odds.sometimes))
    call.set("shift", draw_factor(call, "shift", source.dims()));
}

/// The classes are static, and at least two of them take part.
void label_smoothed_log_prob_gradient(CallDraft& call) {
  Draft& draft = call.draft;
  const Dim classes = draw_twin(draft, Dim(draft.choices.between(2, 4)));
  const Operand scores = draw_with_features(draft, classes, DTypes::floating);
  call.set_main_operand("log_prob", scores);
  call.set("smoothing", draw_factor(call, "smoothing", scores.dims() - Dims{classes}));
  maybe_set(call, "axis", name_of(classes));
  Term::List labels;
  for (std::int64_t label = 0; label < classes.largest(); ++label) labels.push_back({label});
  labels = draft.choices.shuffled(labels);
  labels.resize(draft.choices.below(classes.largest() - 1));
  maybe_set(call, "exclude_labels", {labels});
}

}  // namespace

void gradient_recipes(Recipes& recipes) {
  recipes["gradient"] = gradient;
  recipes["scaled_gradient"] = recipes["scaled_gradient_ext"] = scaled_gradient;
  recipes["label_smoothed_log_prob_gradient"] = label_smoothed_log_prob_gradient;
}

}  // namespace dimfuzz
