// The words in which ops are declared. Names, parameters and defaults are those of `returnn.frontend`.
#pragma once

#include <utility>

#include "lang/signature.hpp"

namespace dimfuzz::ops {

using enum Form;
using Parameters = std::vector<Parameter>;

class Family {
 public:
  Family(std::vector<Signature>& table, std::string_view name) : table_(table), name_(name) {}

  /// The op has a gradient if it takes floats, unless the caller then says otherwise.
  Signature& op(std::string_view name, Parameters positional, const Parameters& keywords = {},
                std::vector<Kind> results = {Kind::tensor});

 private:
  std::vector<Signature>& table_;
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
inline Parameter out_dim() { return optional("out_dim", {dim}); }
inline std::vector<Kind> with_dim() { return {Kind::tensor, Kind::dim}; }

void declare_language(Family family);
void declare_dims(Family family);
void declare_elementwise(Family family);
void declare_activation(Family family);
void declare_fill(Family family);
void declare_reduce(Family family);
void declare_statistics(Family family);
void declare_order(Family family);
void declare_shape(Family family);
void declare_sequence(Family family);
void declare_index(Family family);
void declare_mask(Family family);
void declare_packing(Family family);
void declare_encoding(Family family);
void declare_conv(Family family);
void declare_signal(Family family);
void declare_loss(Family family);
void declare_state(Family family);
void declare_attention(Family family);
void declare_module(Family family);
void declare_gradient(Family family);

}  // namespace dimfuzz::ops
