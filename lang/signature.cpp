#include "lang/signature.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

namespace dimfuzz {

bool Parameter::takes(Form form) const { return std::ranges::contains(forms, form); }

const Parameter* Signature::find(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  return found == parameters.end() ? nullptr : &*found;
}

const Parameter& Signature::operator[](std::string_view parameter) const {
  if (const Parameter* found = find(parameter)) return *found;
  throw std::out_of_range(std::string(name) + " has no parameter " + std::string(parameter));
}

const Signature* find_signature(std::string_view op) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const Signature*> index;
    for (const Signature& signature : all_signatures()) index[signature.name] = &signature;
    return index;
  }();
  const auto found = by_name.find(op);
  return found == by_name.end() ? nullptr : found->second;
}

const Signature& signature_of(std::string_view op) {
  if (const Signature* found = find_signature(op)) return *found;
  throw std::out_of_range("unknown op " + std::string(op));
}

std::vector<Kind> result_kinds(const Step& step, const Definitions& definitions) {
  const Signature& signature = signature_of(step.op);
  if (signature.results_of) return signature.results_of(step, definitions);
  std::vector<Kind> kinds = signature.results;
  if (!signature.dim_per_item_of.empty()) {
    kinds.insert(kinds.end(), step[signature.dim_per_item_of].items().size(), Kind::dim);
  }
  return kinds;
}

Spelling spell(const Step& step) {
  const Signature& signature = signature_of(step.op);
  Spelling spelling;
  for (std::size_t i = 0; i < step.arguments.size(); ++i) {
    const Argument& argument = step.arguments[i];
    if (i >= signature.positional || signature.parameters[i].name != argument.parameter) {
      spelling.keywords.push_back(&argument);
    } else if (signature.parameters[i].is_rest) {
      for (const Term& item : argument.term.as<Term::List>()) spelling.positional.push_back(&item);
    } else {
      spelling.positional.push_back(&argument.term);
    }
  }
  return spelling;
}

}  // namespace dimfuzz
