// A step's arguments as the C++ values that dimtag takes.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "dimtag/dimtag.hpp"
#include "lang/case.hpp"

namespace dimfuzz::impl {

using Value = std::variant<dimtag::Tensor, dimtag::Dim>;
using IntOrTensor = std::variant<std::int64_t, dimtag::Tensor>;
/// What the names of a running case stand for.
using Scope = std::map<std::string, Value, std::less<>>;

/// Converts spelling and judges nothing: a call without meaning is for the library to refuse.
class Call {
 public:
  Call(const Step& step, const Scope& scope) : step_(step), scope_(scope) {}

  [[nodiscard]] const Step& step() const { return step_; }

  /// The argument, or the signature's default for it.
  template <class T>
  [[nodiscard]] T get(std::string_view parameter) const {
    return convert(step_[parameter], As<T>{});
  }
  /// Nothing for None.
  template <class T>
  [[nodiscard]] std::optional<T> maybe(std::string_view parameter) const {
    return step_[parameter].is<None>() ? std::nullopt : std::optional(get<T>(parameter));
  }

  [[nodiscard]] auto tensor(std::string_view parameter) const { return get<dimtag::Tensor>(parameter); }
  [[nodiscard]] auto operand(std::string_view parameter) const { return get<dimtag::Operand>(parameter); }
  [[nodiscard]] auto dim(std::string_view parameter) const { return get<dimtag::Dim>(parameter); }
  /// One dim counts as a list of one, and None as a list of none.
  [[nodiscard]] auto dims(std::string_view parameter) const { return get<dimtag::Dims>(parameter); }
  [[nodiscard]] bool flag(std::string_view parameter) const { return get<bool>(parameter); }
  [[nodiscard]] auto out_dim() const { return maybe<dimtag::Dim>("out_dim"); }

 private:
  template <class T>
  using As = std::type_identity<T>;

  [[nodiscard]] const Value& lookup(const Term& term) const { return scope_.at(term.as<Name>().text); }

  static bool convert(const Term& term, As<bool>) { return term.as<bool>(); }
  static std::int64_t convert(const Term& term, As<std::int64_t>) { return term.as<std::int64_t>(); }
  static std::string convert(const Term& term, As<std::string>) { return term.as<std::string>(); }
  static double convert(const Term& term, As<double>);
  static dimtag::DType convert(const Term& term, As<dimtag::DType>);
  static dimtag::DimKind convert(const Term& term, As<dimtag::DimKind>);
  static dimtag::PadMode convert(const Term& term, As<dimtag::PadMode>);
  static dimtag::Combination convert(const Term& term, As<dimtag::Combination>);
  static dimtag::Comparison convert(const Term& term, As<dimtag::Comparison>);
  [[nodiscard]] dimtag::Tensor convert(const Term& term, As<dimtag::Tensor>) const;
  [[nodiscard]] dimtag::Dim convert(const Term& term, As<dimtag::Dim>) const;
  [[nodiscard]] dimtag::Operand convert(const Term& term, As<dimtag::Operand>) const;
  [[nodiscard]] dimtag::Amount convert(const Term& term, As<dimtag::Amount>) const;
  [[nodiscard]] dimtag::DimOrInt convert(const Term& term, As<dimtag::DimOrInt>) const;
  [[nodiscard]] IntOrTensor convert(const Term& term, As<IntOrTensor>) const;
  [[nodiscard]] dimtag::SpatialDim convert(const Term& term, As<dimtag::SpatialDim>) const;
  [[nodiscard]] dimtag::Padding convert(const Term& term, As<dimtag::Padding>) const;
  [[nodiscard]] dimtag::TensorAndDim convert(const Term& term, As<dimtag::TensorAndDim>) const;

  template <class T>
  [[nodiscard]] std::vector<T> convert(const Term& term, As<std::vector<T>>) const {
    std::vector<T> items;
    for (const Term& item : term.items()) items.push_back(convert(item, As<T>{}));
    return items;
  }

  const Step& step_;
  const Scope& scope_;
};

}  // namespace dimfuzz::impl
