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

/// Whether the step is no call on dense tensors alone.
bool involves_ragged(const Step& step, const Results& results, const Scope& scope) {
  const auto is_tensor = [](const Value& value) { return std::holds_alternative<Tensor>(value); };
  const auto is_ragged_input = [&](const std::string& name) { return is_ragged(scope.at(name)); };
  return std::ranges::none_of(results, is_tensor) || !schema_of(step.op).is_op() || step.op == "gradient" ||
         std::ranges::any_of(results, is_ragged) || std::ranges::any_of(step.inputs(), is_ragged_input);
}

}  // namespace

Draft::Draft(Choices& choices, const Ops& ops, const Storage& storage)
    : choices(choices), ops_(ops), storage_(storage), limits_(storage) {
  for (const Trait trait : switched_traits) traits_.set(trait, choices.happens(odds.trait));
  if (choices.happens(odds.trait)) habits_.push_back(Habit::out_dim);
  if (choices.happens(odds.trait)) habits_.push_back(Habit::chains);
  if (choices.happens(odds.large_size)) habits_.push_back(Habit::large);
  if (choices.happens(odds.long_program)) habits_.push_back(Habit::long_program);
  // A ragged layout needs a kernel of its own for each gradient, so there the odds are turned round.
  const bool wants_gradients =
      choices.happens(odds.gradients) != storage.is_ragged_only && !has(Habit::large);
  traits_.set(Trait::requires_grad, may_call("gradient") && (ops.size() == 1 || wants_gradients));
  if (storage.is_ragged_only) traits_.set(Trait::ragged);
  for (const Trait trait : switched_traits) {
    if (limits_.lacks(trait)) traits_.set(trait, false);
  }
  for (const StorageOption& option : storage.options) {
    if (!choices.happens(odds.no_storage_option)) storage_options_.push_back(&option);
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
  return !dim.is_open() && scope_.contains(dim.name()) &&
         std::ranges::all_of(dim.dependencies(), [&](const Dim& rows) { return is_usable(rows); });
}

Dims Draft::dims() const {
  Dims dims;
  for (const Step& step : program_.steps) {
    for (const std::string& name : step.results) {
      const auto found = scope_.find(name);
      const Dim* dim = found == scope_.end() ? nullptr : std::get_if<Dim>(&found->second);
      if (dim != nullptr && dim->name() == name && is_usable(*dim)) dims.push_back(*dim);
    }
  }
  return dims;
}

std::vector<Operand> Draft::tensors() const {
  std::vector<Operand> tensors;
  for (const Step& step : program_.steps) {
    for (const std::string& name : step.results) {
      const auto found = scope_.find(name);
      const Tensor* tensor = found == scope_.end() ? nullptr : std::get_if<Tensor>(&found->second);
      if (tensor != nullptr && limits_.allow(tensor->dims()) &&
          std::ranges::all_of(tensor->dims(), [&](const Dim& dim) { return is_usable(dim); })) {
        tensors.emplace_back(named(name), *tensor);
      }
    }
  }
  return tensors;
}

Results Draft::add(Step step) {
  for (const std::string& name : step.inputs()) require(scope_.contains(name), "{} was dropped", name);
  Results exact = evaluate(step, scope_);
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

void Draft::shun_last_results() {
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
