#include "generate/draft.hpp"

#include <algorithm>
#include <ranges>

#include "reference/evaluate.hpp"

namespace dimfuzz {

using namespace reference;

namespace {

bool is_ragged(const Value& value) {
  const auto* tensor = std::get_if<Tensor>(&value);
  return tensor != nullptr && std::ranges::any_of(tensor->dims(), &Dim::is_ragged);
}

/// False only for an op whose tensors are all dense.
bool involves_ragged(const Step& step, const Results& results, const Scope& scope) {
  const auto is_tensor = [](const Value& value) { return std::holds_alternative<Tensor>(value); };
  const auto is_ragged_input = [&](const std::string& name) { return is_ragged(scope.at(name)); };
  return std::ranges::none_of(results, is_tensor) || !schema_of(step.op).is_op() || step.op == "gradient" ||
         std::ranges::any_of(results, is_ragged) || std::ranges::any_of(step.inputs(), is_ragged_input);
}

}  // namespace

Draft::Draft(Choices& choices, const Ops& ops, const Storage& storage)
    : choices(choices), ops_(ops), storage_(storage), limits_(storage) {
  constexpr std::size_t usual_steps = 48;
  program_.steps.reserve(usual_steps);
  results_.reserve(usual_steps);
  scope_.reserve(usual_steps);
  for (const Trait trait : switched_traits) {
    traits_.set(trait, trait == Trait::half ? storage.has_half && choices.happens(odds.half)
                                            : choices.happens(odds.trait));
  }
  if (choices.happens(odds.trait)) habits_.push_back(Habit::out_dim);
  if (choices.happens(odds.trait)) habits_.push_back(Habit::chains);
  if (choices.happens(odds.log_space)) habits_.push_back(Habit::log_space);
  if (choices.happens(odds.large_size)) habits_.push_back(Habit::large);
  if (choices.happens(odds.long_program)) habits_.push_back(Habit::long_program);
  // A ragged layout needs a kernel of its own for each gradient, so there the odds are turned round.
  const bool wants_gradients =
      choices.happens(odds.gradients) != storage.is_ragged_only && !has(Habit::large);
  traits_.set(Trait::requires_grad, may_call("gradient") && (ops.size() == 1 || wants_gradients));
  if (storage.is_ragged_only) traits_.set(Trait::ragged);
  for (const StorageOption& option : storage.options) {
    const bool is_used = option.one_case_in > 0 ? choices.happens(OneIn(option.one_case_in))
                                                : !choices.happens(odds.no_storage_option);
    if (!is_used) continue;
    storage_options_.push_back(&option);
    // An option that few cases have would be wasted on one with nothing to apply it to.
    if (option.one_case_in == 0) continue;
    if (option.applies_to == StorageOption::For::ragged) {
      traits_.set(Trait::ragged);
      habits_.push_back(Habit::sequences);
    }
    if (option.applies_to == StorageOption::For::dynamic) traits_.set(Trait::dynamic);
  }
  for (const Trait trait : switched_traits) {
    if (limits_.lacks(trait)) traits_.set(trait, false);
  }
}

bool Draft::takes_large_size() {
  return !has_large_size_ && (has_large_size_ = uses(Habit::large, odds.often));
}

bool Draft::may_call(std::string_view op) const { return std::ranges::contains(ops_, op, &OpSchema::name); }

bool Draft::has_batch_dim() const {
  const auto is_batch = [](const Step& step) { return step.op == "dim" && step["kind"] == Term{"batch"}; };
  return std::ranges::any_of(program_.steps, is_batch);
}

bool Draft::is_usable(const Dim& dim) const {
  return !dim.is_open() && find_value(scope_, dim.name()) != nullptr &&
         std::ranges::all_of(dim.dependencies(), [&](const Dim& rows) { return is_usable(rows); });
}

Dims Draft::dims() const {
  Dims dims;
  dims.reserve(results_.size());
  for (const auto& [step, results] : std::views::zip(program_.steps, results_)) {
    for (const auto& [name, value] : std::views::zip(step.results, results)) {
      const Dim* dim = std::get_if<Dim>(&value);
      if (dim != nullptr && name != placeholder && dim->name() == name && is_usable(*dim))
        dims.push_back(*dim);
    }
  }
  return dims;
}

std::vector<Operand> Draft::tensors(const std::function<bool(const Tensor&)>& fits) const {
  std::vector<Operand> tensors;
  for (const auto& [step, results] : std::views::zip(program_.steps, results_)) {
    for (const auto& [name, value] : std::views::zip(step.results, results)) {
      const Value* bound = std::holds_alternative<Tensor>(value) ? find_value(scope_, name) : nullptr;
      if (bound == nullptr) continue;
      const auto& tensor = std::get<Tensor>(*bound);
      if (fits(tensor) && limits_.allow(tensor.dims()) &&
          std::ranges::all_of(tensor.dims(), [&](const Dim& dim) { return is_usable(dim); }))
        tensors.emplace_back(named(name), tensor);
    }
  }
  return tensors;
}

void Draft::require_inputs(const Step& step) const {
  for (const std::string& name : step.inputs())
    require(find_value(scope_, name) != nullptr, "{} was dropped", name);
}

Results Draft::add(Step step) {
  require_inputs(step);
  Results exact = evaluate(step, scope_);
  return record(std::move(step), std::move(exact));
}

Tensor Draft::add_literal(Step step, const Tensor& value) {
  require_inputs(step);
  // Reading the values back takes as long as drawing them, and mostly gives the same tensor.
  const Type& type = value.type();
  const bool is_as_written = is_specified(value) && !type.sparse_dim && nesting_order(type.dims) == type.dims;
  Results exact = is_as_written ? Results{value.stored()} : evaluate(step, scope_);
  return std::get<Tensor>(record(std::move(step), std::move(exact)).front());
}

Results Draft::record(Step step, Results exact) {
  require(!storage_.is_ragged_only || involves_ragged(step, exact, scope_), "all is dense");
  const bool is_unnamed = step.results.empty();
  for (const Value& value : exact) {
    if (const auto* tensor = std::get_if<Tensor>(&value)) {
      require(volume(tensor->dims()) <= odds.max_result_elements * room(), "the result is large");
      require(limits_.allow(tensor->dims()) || schema_of(step.op).picks_entries,
              "the target cannot hold the result");
    }
    if (is_unnamed) step.results.push_back(new_name());
  }
  Results results = stored(exact);
  if (step.op == "drop") {
    for (const std::string& name : step.inputs()) dropped_.insert(scope_.extract(name));
  }
  assign(step, results, scope_);
  program_.steps.push_back(std::move(step));
  results_.push_back(std::move(exact));
  return results;
}

void Draft::hide_last_results() {
  for (const std::string& name : program_.steps.back().results) scope_.erase(name);
}

void Draft::add_refused(Step step) {
  std::ranges::fill(step.results, placeholder);
  program_.steps.push_back({.op = "expect_refusal"});
  program_.steps.push_back(std::move(step));
  results_.resize(program_.steps.size());
}

std::size_t Draft::draw_earlier_call() {
  std::vector<std::size_t> calls;
  for (const auto& [index, step] : std::views::enumerate(program_.steps)) {
    if (schema_of(step.op).is_op()) calls.push_back(index);
  }
  require(!calls.empty(), "there is no call yet");
  return choices.happens(odds.evenly) ? choices.pick(calls) : calls.back();
}

void Draft::undo_last_step() {
  const Step& step = program_.steps.back();
  for (const std::string& name : step.results) scope_.erase(name);
  if (step.op == "drop") {
    for (const std::string& name : step.inputs()) scope_.insert(dropped_.extract(name));
  }
  program_.steps.pop_back();
  results_.pop_back();
}

bool Draft::attempt(const std::function<void()>& build) {
  const std::size_t size = program_.steps.size();
  try {
    build();
    return true;
  } catch (const Invalid&) {
    while (program_.steps.size() > size) undo_last_step();
    return false;
  }
}

}  // namespace dimfuzz
