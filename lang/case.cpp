#include "lang/case.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <stdexcept>
#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

template <class AnyTerm>
void walk(AnyTerm& term, const std::function<void(AnyTerm&)>& visit) {
  visit(term);
  if (auto* list = std::get_if<Term::List>(&term.value)) {
    for (auto& item : *list) walk(item, visit);
  }
}

}  // namespace

Term::List Term::items() const {
  if (is<None>()) return {};
  return is<List>() ? as<List>() : List{*this};
}

bool Term::operator==(const Term& other) const {
  if (!is<double>() || !other.is<double>()) return value == other.value;
  const double a = as<double>();
  const double b = other.as<double>();
  return std::bit_cast<std::uint64_t>(a) == std::bit_cast<std::uint64_t>(b) ||
         (std::isnan(a) && std::isnan(b));
}

const Term* Step::find(std::string_view parameter) const {
  const auto found = std::ranges::find(arguments, parameter, &Argument::parameter);
  return found == arguments.end() ? nullptr : &found->term;
}

Term* Step::find(std::string_view parameter) {
  return const_cast<Term*>(std::as_const(*this).find(parameter));
}

const Term& Step::operator[](std::string_view parameter) const {
  const Term* given = find(parameter);
  return given != nullptr ? *given : schema_of(op)[parameter].fallback.value();
}

void Step::set(std::string_view parameter, Term term) {
  erase(parameter);
  const OpSchema& schema = schema_of(op);
  // Storage options have no place among the parameters, and come last.
  const auto place = [&](std::string_view name) {
    return std::ranges::find(schema.parameters, name, &Parameter::name);
  };
  if (schema.find(parameter) == nullptr)
    throw std::out_of_range(op + " has no parameter " + std::string(parameter));
  const auto own = place(parameter);
  const auto later =
      std::ranges::find_if(arguments, [&](const Argument& other) { return place(other.parameter) > own; });
  arguments.insert(later, {std::string(parameter), std::move(term)});
}

void Step::erase(std::string_view parameter) {
  std::erase_if(arguments, [&](const Argument& argument) { return argument.parameter == parameter; });
}

std::vector<std::string> Step::inputs() const {
  std::vector<std::string> names;
  for (const Argument& argument : arguments) {
    // Only numbers and `_`, and the bulk of a case.
    if ((op == "tensor" || op == "expect") && argument.parameter == "values") continue;
    for_each_term(argument.term, [&](const Term& term) {
      if (!term.is<Name>()) return;
      const std::string& name = term.as<Name>().text;
      if (name != single_step_name && !std::ranges::contains(names, name)) names.push_back(name);
    });
  }
  return names;
}

bool Step::operator==(const Step& other) const {
  return results == other.results && op == other.op && arguments == other.arguments;
}

void for_each_term(const Term& term, const std::function<void(const Term&)>& visit) { walk(term, visit); }
void for_each_term(Term& term, const std::function<void(Term&)>& visit) { walk(term, visit); }

}  // namespace dimfuzz
