#include "generate/draft.hpp"

#include <algorithm>
#include <ranges>

#include "reference/evaluate.hpp"

namespace dimfuzz {

using namespace reference;

namespace {

/// Small tensors show most bugs that large ones do, and many more of them fit in a second.
constexpr std::int64_t max_result_elements = 600;

bool is_ragged(const Value& value) {
  const auto* tensor = std::get_if<Tensor>(&value);
  return tensor != nullptr && std::ranges::any_of(tensor->dims(), &Dim::is_ragged);
}

/// Dense, or with one ragged dim and the one static dim that it depends on.
bool fits_jagged(const Dims& dims) {
  const auto fits = [&](const Dim& dim) {
    const Dims& rows = dim.dependencies();
    return !dim.is_ragged() || (rows.size() == 1 && rows[0].is_static() && contains(dims, rows[0]));
  };
  return std::ranges::count_if(dims, &Dim::is_ragged) <= 1 && std::ranges::all_of(dims, fits);
}

/// The results fit the layout, and an op on tensors has to do with a jagged one.
void require_jagged(const Step& step, const Results& results, const Scope& scope) {
  // One entry of a batch has the ragged dim alone.
  const bool may_be_entry = schema_of(step.op).picks_entries;
  bool has_tensor = false;
  for (const Value& value : results) {
    const auto* tensor = std::get_if<Tensor>(&value);
    if (tensor == nullptr) continue;
    has_tensor = true;
    require(may_be_entry || fits_jagged(tensor->dims()), "the layout cannot hold the result");
  }
  const auto is_ragged_input = [&](const std::string& name) { return is_ragged(scope.at(name)); };
  require(!has_tensor || !schema_of(step.op).is_op() || step.op == "gradient" ||
              std::ranges::any_of(results, is_ragged) || std::ranges::any_of(step.inputs(), is_ragged_input),
          "all is dense");
}

}  // namespace

Draft::Draft(Choices& choices, const Ops& ops, Layout layout) : choices(choices), ops_(ops), layout_(layout) {
  using enum Trait;
  using enum Habit;
  const auto set = [&](Switch which, bool is_on) {
    std::erase(switched_on_, which);
    if (is_on) switched_on_.push_back(which);
  };
  // The other traits come with these.
  for (const Switch which : std::initializer_list<Switch>{
           empty,   ragged,  nested,   dynamic,           partial,   name,        kind,
           order,   strides, padding,  nonfinite_padding, nonfinite, sparse_dim,  feature_dim,
           out_dim, chains,  dead_dim, requires_grad,     large,     long_program})
    set(which, choices.one_in(2));
  for (const Habit rare : {large, long_program}) set(rare, choices.one_in(128));
  // Gradients cost several times what values do, but a jagged layout needs its own kernel for each.
  set(requires_grad,
      may_call("gradient") && (ops.size() == 1 || (choices.one_in(3) != is_jagged() && !has(large))));
  if (!is_jagged()) return;
  set(ragged, true);
  for (const Trait lacking : {nested, dynamic, partial, name, kind, feature_dim, dead_dim})
    set(lacking, false);
}

bool Draft::takes_large_size() { return !has_large_size_ && (has_large_size_ = uses(Habit::large, 3)); }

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
      if (tensor != nullptr && (!is_jagged() || fits_jagged(tensor->dims())) &&
          std::ranges::all_of(tensor->dims(), [&](const Dim& dim) { return is_usable(dim); })) {
        tensors.emplace_back(named(name), *tensor);
      }
    }
  }
  return tensors;
}

Results Draft::add(Step step) {
  for (const std::string& name : step.inputs()) require(scope_.contains(name), "{} was dropped", name);
  Results results = stored(evaluate(step, scope_));
  if (is_jagged()) require_jagged(step, results, scope_);
  const bool is_unnamed = step.results.empty();
  for (const Value& value : results) {
    const auto* tensor = std::get_if<Tensor>(&value);
    require(tensor == nullptr || volume(tensor->dims()) <= max_result_elements * room(),
            "the result is large");
    if (is_unnamed) step.results.push_back(new_name());
  }
  if (step.op == "drop") {
    for (const std::string& name : step.inputs()) dropped_.insert(scope_.extract(name));
  }
  assign(step, results, scope_);
  program_.steps.push_back(std::move(step));
  return results;
}

void Draft::shun_last_results() {
  for (const std::string& name : program_.steps.back().results) scope_.erase(name);
}

void Draft::add_refused(Step step) {
  std::ranges::fill(step.results, placeholder);
  program_.steps.push_back({.op = "expect_refusal"});
  program_.steps.push_back(std::move(step));
}

std::size_t Draft::draw_earlier_call() {
  std::vector<std::size_t> calls;
  for (const auto& [index, step] : std::views::enumerate(program_.steps)) {
    if (schema_of(step.op).is_op()) calls.push_back(index);
  }
  require(!calls.empty(), "there is no call yet");
  return choices.one_in(2) ? choices.pick(calls) : calls.back();
}

void Draft::undo_last_step() {
  const Step& step = program_.steps.back();
  for (const std::string& name : step.results) scope_.erase(name);
  if (step.op == "drop") {
    for (const std::string& name : step.inputs()) scope_.insert(dropped_.extract(name));
  }
  program_.steps.pop_back();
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
