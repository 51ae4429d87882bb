#include "lang/case.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include <stdexcept>
#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

/// Room for so many arguments or names spares most steps a second allocation.
constexpr std::size_t usual_count = 6;

template <class AnyTerm>
void walk(AnyTerm& term, const std::function<void(AnyTerm&)>& visit) {
  visit(term);
  if (auto* list = std::get_if<Term::List>(&term.value)) {
    for (auto& item : *list) walk(item, visit);
  }
}

void add_names(const Term& term, std::vector<std::string>& names) {
  if (const auto* list = std::get_if<Term::List>(&term.value)) {
    for (const Term& item : *list) add_names(item, names);
  } else if (const auto* name = std::get_if<Name>(&term.value)) {
    if (name->text == single_step_name || std::ranges::contains(names, name->text)) return;
    if (names.empty()) names.reserve(usual_count);
    names.push_back(name->text);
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
  if (Term* given = find(parameter)) {
    *given = std::move(term);
    return;
  }
  const OpSchema& schema = schema_of(op);
  // Storage options have no place among the parameters, and come last.
  const auto place = [&](std::string_view name) {
    return std::ranges::find(schema.parameters, name, &Parameter::name);
  };
  const auto own = place(parameter);
  if (own == schema.parameters.end() && !schema.takes_storage_options)
    throw std::out_of_range(op + " has no parameter " + std::string(parameter));
  Argument argument{std::string(parameter), std::move(term)};
  arguments.reserve(usual_count);
  auto next = arguments.end();
  while (next != arguments.begin() && place(std::prev(next)->parameter) > own) --next;
  arguments.insert(next, std::move(argument));
}

void Step::erase(std::string_view parameter) {
  std::erase_if(arguments, [&](const Argument& argument) { return argument.parameter == parameter; });
}

std::vector<std::string> Step::inputs() const {
  std::vector<std::string> names;
  const bool has_bulk = op == "tensor" || op == "expect";
  for (const Argument& argument : arguments) {
    // Those values are only numbers and `_`.
    if (!has_bulk || argument.parameter != "values") add_names(argument.term, names);
  }
  return names;
}

bool Step::operator==(const Step& other) const {
  return results == other.results && op == other.op && arguments == other.arguments;
}

void for_each_term(const Term& term, const std::function<void(const Term&)>& visit) { walk(term, visit); }
void for_each_term(Term& term, const std::function<void(Term&)>& visit) { walk(term, visit); }

}  // namespace dimfuzz
