#include "reference/invoke.hpp"

#include "reference/evaluate.hpp"

namespace dimfuzz::reference {
namespace {

Term term_for(const Given& given, Scope& scope) {
  if (const auto* term = std::get_if<Term>(&given.content)) return *term;
  if (const auto* value = std::get_if<Value>(&given.content)) {
    return named(scope.emplace(std::to_string(scope.size()), *value).first->first);
  }
  Term::List items;
  for (const Given& item : std::get<std::vector<Given>>(given.content))
    items.push_back(term_for(item, scope));
  return {std::move(items)};
}

}  // namespace

Results invoke(std::string_view op, const Arguments& arguments) {
  Step step{.op = std::string(op)};
  Scope scope;
  for (const auto& [parameter, given] : arguments) step.set(parameter, term_for(given, scope));
  return evaluate(step, scope);
}

}  // namespace dimfuzz::reference
