// The words in which ops are declared. Names, parameters and defaults are those of `returnn.frontend`.
#pragma once

#include <utility>

#include "lang/families.hpp"
#include "lang/schema.hpp"

namespace dimfuzz::ops {

using enum Form;
using Parameters = std::vector<Parameter>;

class Family {
 public:
  Family(std::vector<OpSchema>& table, std::string_view name) : table_(table), name_(name) {}

  /// The op has a gradient if it takes floats, unless the caller then says otherwise.
  OpSchema& op(std::string_view name, Parameters positional, const Parameters& keywords = {},
               std::vector<Kind> results = {Kind::tensor});

  /// Of the ops that are declared from now on.
  Purpose purpose = Purpose::other;
  double cost = 1;

 private:
  std::vector<OpSchema>& table_;
  std::string_view name_;
};

inline Parameters operator+(Parameters some, const Parameters& more) {
  some.append_range(more);
  return some;
}

inline Parameter operand(std::string_view name, DTypes dtypes = DTypes::any) {
  return {.name = name, .forms = {tensor}, .dtypes = dtypes};
}
inline Parameter operand_or_number(std::string_view name, DTypes dtypes = DTypes::any) {
  return {.name = name, .forms = {tensor, number}, .dtypes = dtypes};
}
inline Parameter optional(std::string_view name, std::vector<Form> forms, DTypes dtypes = DTypes::any) {
  return {.name = name, .forms = std::move(forms), .fallback = Term{}, .dtypes = dtypes};
}
inline Parameter one_of(std::string_view name, std::vector<std::string_view> choices,
                        std::optional<Term> fallback = std::nullopt) {
  return {.name = name, .forms = {choice}, .fallback = std::move(fallback), .choices = std::move(choices)};
}
inline Parameter toggle(std::string_view name, bool fallback) { return {name, {flag}, Term{fallback}}; }
inline Parameter rest(Parameter parameter) {
  parameter.is_rest = true;
  return parameter;
}
inline Parameter with_role(Role role, Parameter parameter) {
  parameter.role = role;
  return parameter;
}
inline Parameter masking(Term fallback = {}) {
  return with_role(Role::masking, {"use_mask", {flag}, std::move(fallback)});
}
inline Parameter result_dims(std::string_view name, std::vector<Form> forms) {
  return with_role(Role::result_dims, optional(name, std::move(forms)));
}
inline Parameter out_dim() { return result_dims("out_dim", {dim}); }
inline std::vector<Kind> with_dim() { return {Kind::tensor, Kind::dim}; }

void declare_language(Family family);
#define DIMFUZZ_DECLARE(name) void declare_##name(Family family);
DIMFUZZ_FAMILIES(DIMFUZZ_DECLARE)
#undef DIMFUZZ_DECLARE

}  // namespace dimfuzz::ops
