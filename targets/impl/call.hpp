// A step's arguments as the C++ values that dimtag takes.
#pragma once

#include <any>
#include <cstdint>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>
#include <variant>
#include <vector>

#include "dimtag/dimtag.hpp"
#include "lang/case.hpp"
#include "lang/name_hash.hpp"
#include "targets/impl/elements.hpp"

namespace dimfuzz::impl {

namespace dt = dimtag;

/// A module, a state, a dim map, or None if it is empty.
struct Handle {
  std::any content;
};

using Value = std::variant<dt::Tensor, dt::Dim, Handle>;
/// What the names of a running case stand for.
using Scope = std::unordered_map<std::string, Value, NameHash>;

using Int = std::int64_t;
using IntOrTensor = std::variant<Int, dt::Tensor>;
using BoolOrTensor = std::variant<bool, dt::Tensor>;
using OptionalIntPerDim = dt::PerDim<std::optional<Int>>;
using StructureOrOperand = std::variant<dt::Structure, dt::Operand>;

/// `Term::items` without the copy.
inline std::span<const Term> items_of(const Term& term) {
  if (term.is<Term::List>()) return term.as<Term::List>();
  return {&term, term.is<None>() ? 0U : 1U};
}

/// What a word of a case stands for in dimtag.
template <class T>
struct Choice {
  std::string_view word;
  T value;
};

/// Converts spelling and judges nothing: a call without meaning is for the library to refuse.
class Call {
 public:
  Call(const Step& step, const Scope& scope) : step_(step), scope_(scope) {}

  // The readers, which entries use and export/dimtag_calls.cpp can print. Each takes the name of a parameter,
  // and reads the argument or else the schema's default.

  /// T is a bool, Int, double, string, dtype, tensor, dim or structure, or a vector, optional or variant of
  /// those.
  template <class T>
  [[nodiscard]] T get(std::string_view parameter) const {
    return read<T>(step_[parameter]);
  }
  /// Nothing for None. An exported call leaves it out then, so dimtag must have a default for it.
  template <class T>
  [[nodiscard]] std::optional<T> maybe(std::string_view parameter) const {
    return get<std::optional<T>>(parameter);
  }
  /// Nothing unless the argument is spelt as a T, which is Int or a tensor.
  template <class T>
  [[nodiscard]] std::optional<T> only(std::string_view parameter) const {
    return fits<T>(step_[parameter]) ? maybe<T>(parameter) : std::nullopt;
  }
  [[nodiscard]] auto tensor(std::string_view parameter) const { return get<dt::Tensor>(parameter); }
  [[nodiscard]] auto operand(std::string_view parameter) const { return get<dt::Operand>(parameter); }
  [[nodiscard]] auto dim(std::string_view parameter) const { return get<dt::Dim>(parameter); }
  /// One dim counts as a list of one, and None as a list of none.
  [[nodiscard]] auto dims(std::string_view parameter) const { return get<dt::Dims>(parameter); }
  [[nodiscard]] bool flag(std::string_view parameter) const { return get<bool>(parameter); }
  [[nodiscard]] bool is_not_none(std::string_view parameter) const { return !step_[parameter].is<None>(); }

  /// The value for a word, and `T{}` for None. A variant may also be given in one of its other forms.
  template <class T>
  [[nodiscard]] T choice(std::string_view parameter, std::initializer_list<Choice<T>> choices) const {
    const Term& term = step_[parameter];
    if (term.is<None>()) return {};
    if constexpr (is_variant<T>) {
      if (!term.is<std::string>()) return read<T>(term);
    }
    for (const auto& [word, value] : choices) {
      if (word == term.as<std::string>()) return value;
    }
    throw std::invalid_argument("dimtag has no " + term.as<std::string>());
  }

  /// A module, state or dim map.
  template <class T>
  [[nodiscard]] const T& content(std::string_view parameter) const {
    return std::any_cast<const T&>(handle(parameter).content);
  }
  template <class T>
  [[nodiscard]] std::optional<T> maybe_content(std::string_view parameter) const {
    return is_not_none(parameter) ? std::optional(content<T>(parameter)) : std::nullopt;
  }

  // The rest is not for entries.

  [[nodiscard]] const Step& step() const { return step_; }
  [[nodiscard]] const Scope& scope() const { return scope_; }
  [[nodiscard]] const Value& value(const Term& term) const { return scope_.at(term.as<Name>().text); }
  [[nodiscard]] const Handle& handle(std::string_view parameter) const {
    return std::get<Handle>(value(step_[parameter]));
  }
  template <class T>
  [[nodiscard]] T read(const Term& term) const {
    return convert(term, As<T>{});
  }

 private:
  template <class T>
  using As = std::type_identity<T>;
  template <class T>
  static constexpr bool is_variant = requires { std::variant_size<T>::value; };

  template <class T>
  [[nodiscard]] bool names_a(const Term& term) const {
    const auto found = term.is<Name>() ? scope_.find(term.as<Name>().text) : scope_.end();
    return found != scope_.end() && std::holds_alternative<T>(found->second);
  }

  /// Whether the term is spelt as this alternative of a variant.
  template <class T>
  [[nodiscard]] bool fits(const Term& term) const {
    if constexpr (std::same_as<T, dt::Tensor> || std::same_as<T, dt::Dim>) {
      return names_a<T>(term);
    } else if constexpr (std::same_as<T, dt::SingleStep>) {
      return term.is<Name>() && term.as<Name>().text == single_step_name;
    } else if constexpr (std::same_as<T, dt::Structure>) {
      return !fits<dt::Operand>(term);
    } else if constexpr (std::same_as<T, double>) {
      return term.is_number();
    } else if constexpr (std::is_arithmetic_v<T>) {
      return term.is<T>();
    } else if constexpr (std::same_as<T, std::optional<Int>>) {
      return term.is<Int>() || term.is<None>();
    } else if constexpr (is_variant<T>) {
      return [&]<class... Forms>(As<std::variant<Forms...>>) { return (fits<Forms>(term) || ...); }(As<T>{});
    } else {
      return std::ranges::range<T> && term.is<Term::List>();
    }
  }

  static bool convert(const Term& term, As<bool>) { return term.as<bool>(); }
  static Int convert(const Term& term, As<Int>) { return term.as<Int>(); }
  static std::string convert(const Term& term, As<std::string>) { return term.as<std::string>(); }
  static dt::SingleStep convert(const Term& /*unused*/, As<dt::SingleStep>) { return {}; }
  static double convert(const Term& term, As<double>) {
    return term.is<double>() ? term.as<double>() : static_cast<double>(term.as<Int>());
  }
  static dt::DType convert(const Term& term, As<dt::DType>) {
    return scalar_type_of(dtype_named(term.as<std::string>()).value());
  }
  [[nodiscard]] dt::Tensor convert(const Term& term, As<dt::Tensor>) const {
    return std::get<dt::Tensor>(value(term));
  }
  [[nodiscard]] dt::Dim convert(const Term& term, As<dt::Dim>) const {
    return std::get<dt::Dim>(value(term));
  }
  [[nodiscard]] dt::TensorAndDim convert(const Term& pair, As<dt::TensorAndDim>) const {
    return {read<dt::Tensor>(pair.as<Term::List>().at(0)), read<dt::Dim>(pair.as<Term::List>().at(1))};
  }
  [[nodiscard]] dt::Padding convert(const Term& pair, As<dt::Padding>) const {
    return {read<dt::Amount>(pair.as<Term::List>().at(0)), read<dt::Amount>(pair.as<Term::List>().at(1))};
  }

  [[nodiscard]] dt::Structure convert(const Term& term, As<dt::Structure>) const {
    if (term.is<Term::List>()) return {read<dt::Structure::List>(term)};
    if (names_a<dt::Tensor>(term)) return {read<dt::Tensor>(term)};
    if (names_a<dt::Dim>(term)) return {read<dt::Dim>(term)};
    if (term.is<None>() || names_a<Handle>(term)) return {};
    throw std::invalid_argument("a structure holds only tensors, dims and None");
  }

  template <class T>
  [[nodiscard]] std::vector<T> convert(const Term& term, As<std::vector<T>>) const {
    std::vector<T> items;
    items.reserve(items_of(term).size());
    for (const Term& item : items_of(term)) items.push_back(read<T>(item));
    return items;
  }

  template <class T>
  [[nodiscard]] std::optional<T> convert(const Term& term, As<std::optional<T>>) const {
    return term.is<None>() ? std::nullopt : std::optional(read<T>(term));
  }

  /// The first alternative that fits.
  template <class... Forms>
  [[nodiscard]] std::variant<Forms...> convert(const Term& term, As<std::variant<Forms...>>) const {
    std::optional<std::variant<Forms...>> found;
    const auto try_form = [&]<class Form>(As<Form>) {
      // A form that is given as a word has no `convert`, since `choice` reads it.
      if constexpr (requires { this->convert(term, As<Form>{}); }) {
        if (!found && fits<Form>(term)) found.emplace(std::in_place_type<Form>, read<Form>(term));
      }
    };
    (try_form(As<Forms>{}), ...);
    return std::move(found).value();
  }

  const Step& step_;
  const Scope& scope_;
};

}  // namespace dimfuzz::impl
