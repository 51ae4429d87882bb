#include "lang/schema.hpp"

#include <algorithm>
#include <stdexcept>
#include <unordered_map>
#include "lang/name_hash.hpp"
#include "lang/storage.hpp"

namespace dimfuzz {

bool Parameter::takes(Form form) const { return std::ranges::contains(forms, form); }

const Parameter* OpSchema::find(std::string_view parameter) const {
  const auto found = std::ranges::find(parameters, parameter, &Parameter::name);
  if (found != parameters.end()) return &*found;
  return takes_storage_options ? &storage_parameter(name, parameter) : nullptr;
}

const Parameter& OpSchema::operator[](std::string_view parameter) const {
  if (const Parameter* found = find(parameter)) return *found;
  throw std::out_of_range(std::string(name) + " has no parameter " + std::string(parameter));
}

const OpSchema* find_schema(std::string_view op) {
  static const auto by_name = [] {
    std::unordered_map<std::string_view, const OpSchema*, NameHash> index;
    for (const OpSchema& schema : all_schemas()) index[schema.name] = &schema;
    return index;
  }();
  const auto found = by_name.find(op);
  return found == by_name.end() ? nullptr : found->second;
}

const OpSchema& schema_of(std::string_view op) {
  if (const OpSchema* found = find_schema(op)) return *found;
  throw std::out_of_range("unknown op " + std::string(op));
}

std::vector<Kind> result_kinds(const Step& step, const Definitions& definitions) {
  const OpSchema& schema = schema_of(step.op);
  if (schema.results_of) return schema.results_of(step, definitions);
  std::vector<Kind> kinds = schema.results;
  if (!schema.dim_per_item_of.empty()) {
    kinds.insert(kinds.end(), step[schema.dim_per_item_of].items().size(), Kind::dim);
  }
  return kinds;
}

Spelling spell(const Step& step) {
  const OpSchema& schema = schema_of(step.op);
  Spelling spelling;
  for (std::size_t i = 0; i < step.arguments.size(); ++i) {
    const Argument& argument = step.arguments[i];
    if (i >= schema.positional || schema.parameters[i].name != argument.parameter) {
      spelling.keywords.push_back(&argument);
    } else if (schema.parameters[i].is_rest) {
      for (const Term& item : argument.term.as<Term::List>()) spelling.positional.push_back(&item);
    } else {
      spelling.positional.push_back(&argument.term);
    }
  }
  return spelling;
}

}  // namespace dimfuzz
