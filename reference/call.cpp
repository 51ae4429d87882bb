#include "reference/call.hpp"

namespace dimfuzz::reference {

void require_same_sizes(const Dim& given, const Dim& wanted) {
  if (given.largest() != wanted.largest() || !same_values(given.sizes(), wanted.sizes())) {
    throw WrongSizes(given, wanted);
  }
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
  Dims listed;
  for (const Term& item : step_[parameter].items()) listed.push_back(dim(item));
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
  return has(parameter) ? step_[parameter].as<bool>() : if_none;
}

DType Call::dtype(std::string_view parameter, DType if_none) const {
  return has(parameter) ? *dtype_named(text(parameter)) : if_none;
}

const std::string& Call::text(std::string_view parameter) const { return step_[parameter].as<std::string>(); }

Dim Call::out_dim(const Dim& computed, std::string_view parameter) const {
  if (!has(parameter)) return computed;
  require_same_sizes(dim(parameter), computed);
  return dim(parameter);
}

}  // namespace dimfuzz::reference
