// A step's arguments as the C++ values that dimtag takes.
#pragma once

#include <any>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "dimtag/tensor.hpp"
#include "lang/case.hpp"
#include "lang/dtype.hpp"

namespace dimfuzz::impl {

/// A module, a state, a dim map, or None if it is empty.
struct Handle {
  std::any content;
};

using Value = std::variant<dimtag::Tensor, dimtag::Dim, Handle>;
using IntOrTensor = std::variant<std::int64_t, dimtag::Tensor>;
/// What the names of a running case stand for.
using Scope = std::map<std::string, Value, std::less<>>;

/// Converts spelling and judges nothing: a call without meaning is for the library to refuse.
class Call {
 public:
  Call(const Step& step, const Scope& scope) : step_(step), scope_(scope) {}

  [[nodiscard]] const Step& step() const { return step_; }
  [[nodiscard]] const Scope& scope() const { return scope_; }

  [[nodiscard]] const Value& value(const Term& term) const { return scope_.at(term.as<Name>().text); }

  /// T is a bool, int64, double, string, dtype, tensor or dim, or a vector, optional, pair or variant of
  /// those.
  template <class T>
  [[nodiscard]] T read(const Term& term) const {
    return convert(term, As<T>{});
  }
  /// The argument, or the schema's default for it.
  template <class T>
  [[nodiscard]] T get(std::string_view parameter) const {
    return read<T>(step_[parameter]);
  }
  /// Nothing for None.
  template <class T>
  [[nodiscard]] std::optional<T> maybe(std::string_view parameter) const {
    return get<std::optional<T>>(parameter);
  }
  template <class T>
  [[nodiscard]] T choice(std::string_view parameter, const std::map<std::string_view, T>& choices) const {
    return choices.at(step_[parameter].as<std::string>());
  }
  /// What a module, state or dim map holds.
  template <class T>
  [[nodiscard]] const T& content(std::string_view parameter) const {
    return std::any_cast<const T&>(std::get<Handle>(value(step_[parameter])).content);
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

  template <class T>
  [[nodiscard]] bool names_a(const Term& term) const {
    const auto found = term.is<Name>() ? scope_.find(term.as<Name>().text) : scope_.end();
    return found != scope_.end() && std::holds_alternative<T>(found->second);
  }

  /// Whether the term is spelt as this alternative of a variant.
  template <class T>
  [[nodiscard]] bool fits(const Term& term) const {
    if constexpr (std::same_as<T, dimtag::Tensor> || std::same_as<T, dimtag::Dim>) {
      return names_a<T>(term);
    } else if constexpr (std::same_as<T, dimtag::SingleStep>) {
      return term == named(std::string(single_step_name));
    } else if constexpr (std::same_as<T, double>) {
      return term.is_number();
    } else if constexpr (std::is_arithmetic_v<T> || std::same_as<T, std::string>) {
      return term.is<T>();
    } else {
      return term.is<Term::List>();
    }
  }

  static bool convert(const Term& term, As<bool>) { return term.as<bool>(); }
  static std::int64_t convert(const Term& term, As<std::int64_t>) { return term.as<std::int64_t>(); }
  static std::string convert(const Term& term, As<std::string>) { return term.as<std::string>(); }
  static dimtag::SingleStep convert(const Term& /*unused*/, As<dimtag::SingleStep>) { return {}; }
  static double convert(const Term& term, As<double>) {
    return term.is<double>() ? term.as<double>() : static_cast<double>(term.as<std::int64_t>());
  }
  static dimtag::DType convert(const Term& term, As<dimtag::DType>) {
    return std::array{at::kBool, at::kInt, at::kLong, at::kFloat,
                      at::kDouble}[std::to_underlying(dtype_named(term.as<std::string>()).value())];
  }
  [[nodiscard]] dimtag::Tensor convert(const Term& term, As<dimtag::Tensor>) const {
    return std::get<dimtag::Tensor>(value(term));
  }
  [[nodiscard]] dimtag::Dim convert(const Term& term, As<dimtag::Dim>) const {
    return std::get<dimtag::Dim>(value(term));
  }
  [[nodiscard]] dimtag::TensorAndDim convert(const Term& term, As<dimtag::TensorAndDim>) const {
    const auto [tensor, dim] = read<std::pair<dimtag::Tensor, dimtag::Dim>>(term);
    return {tensor, dim};
  }

  template <class T>
  [[nodiscard]] std::vector<T> convert(const Term& term, As<std::vector<T>>) const {
    std::vector<T> items;
    for (const Term& item : term.items()) items.push_back(read<T>(item));
    return items;
  }

  template <class T>
  [[nodiscard]] std::optional<T> convert(const Term& term, As<std::optional<T>>) const {
    return term.is<None>() ? std::nullopt : std::optional(read<T>(term));
  }

  template <class First, class Second>
  [[nodiscard]] std::pair<First, Second> convert(const Term& term, As<std::pair<First, Second>>) const {
    return {read<First>(term.as<Term::List>().at(0)), read<Second>(term.as<Term::List>().at(1))};
  }

  /// The first alternative that fits.
  template <class... Forms>
  [[nodiscard]] std::variant<Forms...> convert(const Term& term, As<std::variant<Forms...>>) const {
    std::optional<std::variant<Forms...>> found;
    (void)((fits<Forms>(term) && (found.emplace(std::in_place_type<Forms>, read<Forms>(term)), true)) || ...);
    return std::move(found).value();
  }

  const Step& step_;
  const Scope& scope_;
};

}  // namespace dimfuzz::impl
