#include "reference/tape.hpp"

#include <algorithm>
#include <ranges>

namespace dimfuzz::reference {
namespace {

bool mentions_tracked(const Term& term, const Scope& scope) {
  if (term.is<Term::List>()) {
    return std::ranges::any_of(term.as<Term::List>(),
                               [&](const Term& item) { return mentions_tracked(item, scope); });
  }
  const Value* found = term.is<Name>() ? find_value(scope, term.as<Name>().text) : nullptr;
  return found != nullptr && provenance_of(*found).origin != nullptr;
}

std::shared_ptr<const RecordedStep> record_of(const Step& step, const Results& results, const Scope& scope) {
  if (step.op == "dim") return nullptr;
  if (step.op == "tensor") {
    const Term* requires_grad = step.find("requires_grad");
    if (requires_grad == nullptr || !requires_grad->as<bool>()) return nullptr;
    return std::make_shared<RecordedStep>(Step{step.results, step.op}, Scope{}, results);
  }
  if (!schema_of(step.op).has_gradient) return nullptr;
  const auto is_tracked = [&](const Argument& argument) { return mentions_tracked(argument.term, scope); };
  if (std::ranges::none_of(step.arguments, is_tracked)) return nullptr;
  Scope inputs;
  for (const std::string& name : step.inputs()) inputs.emplace(name, scope.at(name));
  return std::make_shared<RecordedStep>(step, std::move(inputs), results);
}

void add_lineage(const RecordedStep* origin, std::vector<const RecordedStep*>& steps) {
  if (origin == nullptr || std::ranges::contains(steps, origin)) return;
  for (const std::string& name : origin->step.inputs()) {
    add_lineage(provenance_of(origin->inputs.at(name)).origin.get(), steps);
  }
  steps.push_back(origin);
}

}  // namespace

Provenance provenance_of(const Value& value) {
  if (const auto* tensor = std::get_if<Tensor>(&value)) return tensor->provenance;
  const auto* handle = std::get_if<Handle>(&value);
  return handle != nullptr ? handle->provenance : Provenance{};
}

Results recorded(const Step& step, Results results, const Scope& scope) {
  const std::shared_ptr<const RecordedStep> origin = record_of(step, results, scope);
  for (std::size_t place = 0; place < results.size(); ++place) {
    const Provenance provenance = origin ? Provenance{origin, place} : Provenance{};
    auto* tensor = std::get_if<Tensor>(&results[place]);
    auto* handle = std::get_if<Handle>(&results[place]);
    if (tensor != nullptr && is_float(tensor->dtype())) tensor->provenance = provenance;
    if (handle != nullptr && handle->kind == Kind::state) handle->provenance = provenance;
  }
  return results;
}

std::vector<const RecordedStep*> lineage(const Value& value) {
  std::vector<const RecordedStep*> steps;
  add_lineage(provenance_of(value).origin.get(), steps);
  return steps;
}

}  // namespace dimfuzz::reference
