#include "reference/call.hpp"

namespace dimfuzz::reference {

void require_same_sizes(const Dim& given, const Dim& wanted) {
  if (given.largest() != wanted.largest() || !same_values(given.sizes(), wanted.sizes())) {
    throw WrongSizes(given, wanted);
  }
}

const Term& Call::operator[](std::string_view parameter) const {
  if (const Term* given = step_.find(parameter)) return *given;
  return schema_ != nullptr ? (*schema_)[parameter].fallback.value() : step_[parameter];
}

const Value& Call::value(const Term& term) const {
  if (const Value* found = find_value(scope_, term.as<Name>().text)) return *found;
  throw std::out_of_range(term.as<Name>().text + " is not bound");
}

bool Call::is_tensor(const Term& term) const {
  return term.is<Name>() && term.as<Name>().text != single_step_name &&
         std::holds_alternative<Tensor>(value(term));
}

bool Call::is_dim(const Term& term) const {
  return term.is<Name>() && term.as<Name>().text != single_step_name &&
         std::holds_alternative<Dim>(value(term));
}

Tensor Call::operand(const Term& term, DType dtype) const {
  return is_tensor(term) ? tensor(term) : scalar(Number::of_term(dtype, term));
}

Dim Call::amount(const Term& term) const {
  if (is_dim(term)) return dim(term);
  if (!is_tensor(term)) return Dim(term.as<std::int64_t>());
  require(is_specified(tensor(term)), "sizes must be specified");
  return Dim(tensor(term));
}

std::optional<Dim> Call::optional_dim(std::string_view parameter) const {
  return has(parameter) ? std::optional(dim(parameter)) : std::nullopt;
}

Dims Call::dims(std::string_view parameter) const {
  const Term& given = (*this)[parameter];
  if (!given.is<Term::List>()) return given.is<None>() ? Dims{} : Dims{dim(given)};
  Dims listed;
  listed.reserve(given.as<Term::List>().size());
  for (const Term& item : given.as<Term::List>()) listed.push_back(dim(item));
  require_distinct(listed);
  return listed;
}

const Tensor& Call::mask(std::string_view parameter) const {
  const Tensor& given = tensor(parameter);
  require(given.dtype() == DType::boolean, "'{}' must be bool, not {}", parameter, name_of(given.dtype()));
  require(is_specified(given), "'{}' must be specified", parameter);
  return given;
}

bool Call::flag(std::string_view parameter, bool if_none) const {
  const Term& given = (*this)[parameter];
  return given.is<None>() ? if_none : given.as<bool>();
}

DType Call::dtype(std::string_view parameter, DType if_none) const {
  return has(parameter) ? *dtype_named(text(parameter)) : if_none;
}

const std::string& Call::text(std::string_view parameter) const {
  return (*this)[parameter].as<std::string>();
}

Dim Call::out_dim(const Dim& computed, std::string_view parameter) const {
  if (!has(parameter)) return computed;
  require_same_sizes(dim(parameter), computed);
  return dim(parameter);
}

}  // namespace dimfuzz::reference
