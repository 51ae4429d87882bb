#include "traits/traits.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using Subject = const TraitSubject&;

const Tensor* tensor_of(Subject subject) {
  return subject.result == nullptr ? nullptr : std::get_if<Tensor>(&subject.result->value);
}

/// Asks a dim itself, or the dims of a tensor.
template <bool (*test)(const Dim&)>
bool any_dim(Subject subject) {
  if (const Tensor* tensor = tensor_of(subject)) return std::ranges::any_of(tensor->dims(), test);
  const Dim* dim = subject.result == nullptr ? nullptr : std::get_if<Dim>(&subject.result->value);
  return dim != nullptr && test(*dim);
}

bool is_ragged(const Dim& dim) { return dim.is_ragged(); }
bool is_scalar_sized(const Dim& dim) { return !dim.is_static() && !dim.is_ragged(); }

bool has_several_rows(const Dim& dim) {
  return std::ranges::any_of(dim.dependencies(), [](const Dim& rows) { return rows.largest() > 1; });
}

bool is_given(Subject subject, std::string_view option) {
  return is_literal(subject.step) && subject.step.find(option) != nullptr;
}

bool lacks_rows(Subject subject) {
  const Tensor* tensor = tensor_of(subject);
  return tensor != nullptr && std::ranges::any_of(tensor->dims(), [&](const Dim& dim) {
           return !contains_all(tensor->dims(), dim.dependencies());
         });
}

bool is_broadcast(Subject subject) {
  const Tensor* tensor = tensor_of(subject);
  return tensor != nullptr && !contains_all(tensor->dims(), subject.broadcast_to);
}

bool is_reordered(Subject subject) {
  const Tensor* tensor = tensor_of(subject);
  if (tensor == nullptr || is_literal(subject.step)) return is_given(subject, "order");
  const Dims& order = subject.result->order;
  return order.size() > 1 && order != nesting_order(tensor->dims());
}

const Term& padding_of(Subject subject) {
  static const Term zero{0};
  if (subject.step.op == "tensor") return subject.step["pad"];
  return subject.result == nullptr ? zero : subject.result->pad;
}

bool has_nonfinite_element(Subject subject) {
  const Tensor* tensor = tensor_of(subject);
  if (tensor == nullptr || !is_float(tensor->dtype())) return false;
  return std::ranges::any_of(elements_along(*tensor, tensor->dims(), {}), [](const Number& element) {
    return element.specified() && !element.is_finite();
  });
}

bool is_sparse(Subject subject) {
  return tensor_of(subject) != nullptr && tensor_of(subject)->type().sparse_dim;
}

bool has_feature_dim(Subject subject) {
  return tensor_of(subject) != nullptr && tensor_of(subject)->type().feature_dim;
}

bool has_half_dtype(Subject subject) {
  if (const Tensor* tensor = tensor_of(subject)) return is_half(tensor->dtype());
  return subject.result == nullptr &&
         std::ranges::any_of(subject.step.arguments, [&](const Argument& argument) {
           return names_half_dtype(subject.step, argument);
         });
}

auto without(std::string_view option) { return std::bind_back(remove_option, option); }

std::vector<TraitDefinition> define_traits() {
  using enum Trait;
  return {
      {empty, "empty", any_dim<has_empty_sequence>, remove_empty},
      {ragged, "ragged", any_dim<is_ragged>, remove_ragged, {dynamic, padding}, dynamic},
      {nested, "nested", any_dim<is_nested>, remove_nested, {}, ragged},
      {dynamic, "dynamic", any_dim<is_scalar_sized>, remove_dynamic},
      {batched, "batched", any_dim<has_several_rows>, remove_batch_entry, {}, ragged},
      {partial, "partial", lacks_rows, remove_partial, {broadcast}, broadcast},
      // A target that broadcasts an operand picks an axis order for it.
      {broadcast, "broadcast", is_broadcast, remove_broadcast, {}, {}, order},
      {name, "name", [](Subject s) { return is_given(s, "name"); }, without("name")},
      {kind, "kind", [](Subject s) { return is_given(s, "kind"); }, without("kind")},
      {order, "order", is_reordered, remove_order},
      {strides, "strides", [](Subject s) { return is_given(s, "strides"); }, without("strides")},
      {padding,
       "padding",
       [](Subject s) { return padding_of(s) != Term{0}; },
       remove_finite_padding,
       {},
       ragged},
      {nonfinite_padding,
       "nonfinite-padding",
       [](Subject s) { return is_nonfinite(padding_of(s)); },
       remove_nonfinite_padding,
       {},
       padding},
      {nonfinite, "nonfinite", has_nonfinite_element, remove_nonfinite},
      {sparse_dim, "sparse_dim", is_sparse, without("sparse_dim")},
      {feature_dim, "feature_dim", has_feature_dim, without("feature_dim")},
      {requires_grad, "requires_grad", [](Subject s) { return is_given(s, "requires_grad"); },
       remove_requires_grad},
      {negative, "negative", [](Subject s) { return s.result == nullptr && has_negative_form(s.step); },
       remove_negative},
      {dead_dim, "dead-dim", [](Subject s) { return s.step.op == "drop"; }, remove_drops},
      {half, "half", has_half_dtype, remove_half},
  };
}

}  // namespace

std::span<const TraitDefinition> all_traits() {
  static const std::vector<TraitDefinition> table = define_traits();
  return table;
}

std::set<std::string> with_implied(std::set<std::string> needs) {
  for (const TraitDefinition& definition : all_traits()) {
    if (!needs.contains(std::string(definition.name))) continue;
    for (auto implied = definition.implies; implied; implied = definition_of(*implied).implies)
      needs.emplace(name_of(*implied));
  }
  return needs;
}

TraitSet traits_of(const TraitSubject& subject, const TraitSet& wanted) {
  TraitSet traits;
  for (const TraitDefinition& definition : all_traits())
    traits.set(definition.trait, wanted.has(definition.trait) && definition.test(subject));
  return traits;
}

TraitSet traits_of(const ValidCase& valid, const std::vector<std::vector<Held>>& held) {
  const Case& program = valid.program;
  TraitSet traits;
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    const Step& step = program.steps[index];
    traits |= traits_of({step});
    if (index < held.size()) {
      for (const Held& result : held[index]) traits |= traits_of({step, &result});
    }
    if (is_literal(step) && !valid.results[index].empty()) {
      const Held made{valid.results[index].front()};
      traits |= traits_of({step, &made});
    }
    for (const std::string& input : schema_of(step.op).is_op() ? step.inputs() : std::vector<std::string>()) {
      const std::size_t maker = definition_of(program, input);
      const std::vector<std::string>& names = program.steps[maker].results;
      const std::size_t place = std::ranges::find(names, input) - names.begin();
      const Held right{valid.results[maker][place]};
      traits |= traits_of({program.steps[maker], &right, broadcast_dims(valid, index)});
    }
  }
  for (const TraitDefinition& definition : all_traits()) {
    if (traits.has(definition.trait)) traits |= definition.stands_for;
  }
  return traits;
}

}  // namespace dimfuzz
