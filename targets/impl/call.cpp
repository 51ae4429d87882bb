#include "targets/impl/call.hpp"

#include <initializer_list>
#include <stdexcept>
#include <utility>

namespace dimfuzz::impl {
namespace {

using namespace dimtag;

template <class T>
T choose(const Term& term, std::initializer_list<std::pair<std::string_view, T>> choices) {
  for (const auto& [name, choice] : choices) {
    if (name == term.as<std::string>()) return choice;
  }
  throw std::invalid_argument("unknown choice '" + term.as<std::string>() + "'");
}

}  // namespace

double Call::convert(const Term& term, As<double>) {
  return term.is<double>() ? term.as<double>() : static_cast<double>(term.as<std::int64_t>());
}

dimtag::DType Call::convert(const Term& term, As<dimtag::DType>) {
  return choose<dimtag::DType>(term, {{"bool", at::kBool},
                                      {"int32", at::kInt},
                                      {"int64", at::kLong},
                                      {"float32", at::kFloat},
                                      {"float64", at::kDouble}});
}

DimKind Call::convert(const Term& term, As<DimKind>) {
  using enum DimKind;
  return choose<DimKind>(term, {{"batch", batch}, {"spatial", spatial}, {"feature", feature}});
}

PadMode Call::convert(const Term& term, As<PadMode>) {
  using enum PadMode;
  return choose<PadMode>(
      term, {{"constant", constant}, {"reflect", reflect}, {"replicate", replicate}, {"circular", circular}});
}

Combination Call::convert(const Term& term, As<Combination>) {
  using enum Combination;
  return choose<Combination>(term, {{"add", add},
                                    {"+", add},
                                    {"sub", sub},
                                    {"-", sub},
                                    {"mul", mul},
                                    {"*", mul},
                                    {"truediv", true_divide},
                                    {"/", true_divide},
                                    {"floordiv", floor_divide},
                                    {"//", floor_divide},
                                    {"mod", mod},
                                    {"%", mod},
                                    {"pow", pow},
                                    {"**", pow},
                                    {"maximum", maximum},
                                    {"max", maximum},
                                    {"minimum", minimum},
                                    {"min", minimum},
                                    {"squared_difference", squared_difference},
                                    {"logical_and", logical_and},
                                    {"logical_or", logical_or}});
}

Comparison Call::convert(const Term& term, As<Comparison>) {
  using enum Comparison;
  return choose<Comparison>(term, {{"equal", equal},
                                   {"==", equal},
                                   {"not_equal", not_equal},
                                   {"!=", not_equal},
                                   {"less", less},
                                   {"<", less},
                                   {"less_equal", less_equal},
                                   {"<=", less_equal},
                                   {"greater", greater},
                                   {">", greater},
                                   {"greater_equal", greater_equal},
                                   {">=", greater_equal}});
}

Tensor Call::convert(const Term& term, As<Tensor>) const { return std::get<Tensor>(lookup(term)); }

Dim Call::convert(const Term& term, As<Dim>) const { return std::get<Dim>(lookup(term)); }

Operand Call::convert(const Term& term, As<Operand>) const {
  if (term.is<bool>()) return term.as<bool>();
  if (term.is<std::int64_t>()) return term.as<std::int64_t>();
  if (term.is<double>()) return term.as<double>();
  return convert(term, As<Tensor>{});
}

Amount Call::convert(const Term& term, As<Amount>) const {
  if (term.is<std::int64_t>()) return term.as<std::int64_t>();
  return std::visit([](const auto& value) { return Amount(value); }, lookup(term));
}

DimOrInt Call::convert(const Term& term, As<DimOrInt>) const {
  if (term.is<std::int64_t>()) return term.as<std::int64_t>();
  return convert(term, As<Dim>{});
}

IntOrTensor Call::convert(const Term& term, As<IntOrTensor>) const {
  if (term.is<std::int64_t>()) return term.as<std::int64_t>();
  return convert(term, As<Tensor>{});
}

SpatialDim Call::convert(const Term& term, As<SpatialDim>) const {
  if (term.as<Name>().text == single_step_name) return single_step_dim;
  return convert(term, As<Dim>{});
}

Padding Call::convert(const Term& term, As<Padding>) const {
  const auto& pair = term.as<Term::List>();
  return {convert(pair.at(0), As<Amount>{}), convert(pair.at(1), As<Amount>{})};
}

TensorAndDim Call::convert(const Term& term, As<TensorAndDim>) const {
  const auto& pair = term.as<Term::List>();
  return {convert(pair.at(0), As<Tensor>{}), convert(pair.at(1), As<Dim>{})};
}

}  // namespace dimfuzz::impl
