// A case as data: what the parser makes, the printer writes and the shrinker edits.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace dimfuzz {

inline constexpr int case_format = 1;

/// As a result, discards it. In the values of an `expect`, leaves an element open.
inline constexpr std::string_view placeholder = "_";
inline constexpr std::string_view single_step_name = "single_step_dim";

struct None {
  bool operator==(const None&) const = default;
};

struct Name {
  std::string text;
  bool operator==(const Name&) const = default;
};

/// An argument as it is written.
struct Term {
  using List = std::vector<Term>;
  std::variant<None, bool, std::int64_t, double, std::string, Name, List> value;

  template <class T>
  [[nodiscard]] bool is() const {
    return std::holds_alternative<T>(value);
  }
  template <class T>
  [[nodiscard]] const T& as() const {
    return std::get<T>(value);
  }
  template <class T>
  T& as() {
    return std::get<T>(value);
  }
  [[nodiscard]] bool is_number() const { return is<bool>() || is<std::int64_t>() || is<double>(); }

  /// The items of a list, nothing for None, or else the term alone.
  [[nodiscard]] List items() const;

  /// Floats compare by their bits, except that all NaNs are equal.
  bool operator==(const Term& other) const;
};

inline Term named(std::string text) { return {Name{std::move(text)}}; }

struct Argument {
  std::string parameter;
  Term term;
  bool operator==(const Argument&) const = default;
};

struct Position {
  int line = 0;
  int column = 0;
};

struct Step {
  std::vector<std::string> results;
  std::string op;
  /// Those that were given, in the order of the schema. A `*rest` parameter holds a list.
  std::vector<Argument> arguments;
  Position position;

  /// The argument as given, or null.
  [[nodiscard]] const Term* find(std::string_view parameter) const;
  Term* find(std::string_view parameter);
  /// The argument as given, or else the parameter's default.
  const Term& operator[](std::string_view parameter) const;
  void set(std::string_view parameter, Term term);
  void erase(std::string_view parameter);

  /// The bound names that the arguments mention, each once.
  [[nodiscard]] std::vector<std::string> inputs() const;

  /// Ignores the position.
  bool operator==(const Step& other) const;
};

struct Case {
  std::vector<Step> steps;
  bool operator==(const Case&) const = default;
};

/// Visits the term and all terms inside it, outermost first.
void for_each_term(const Term& term, const std::function<void(const Term&)>& visit);
void for_each_term(Term& term, const std::function<void(Term&)>& visit);

}  // namespace dimfuzz
