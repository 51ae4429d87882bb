// The entries of ops/ as text, for `export`. This header is free of LibTorch.
#pragma once

#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "lang/families.hpp"

namespace dimfuzz::impl {

/// What a function returns where a case has a name for each value. The schema already tells of a dim for each
/// item of a list, and of the leaves of a structure.
enum class Returns {
  /// One value, or a struct with a field for each name.
  fields,
  /// A vector.
  list,
  /// A struct of a value, a vector and another value.
  list_between_fields,
  /// A `dimtag::Amount`.
  amount,
};

struct CallText {
  std::string_view expression;
  Returns returns = Returns::fields;
};

struct CallTexts {
  std::map<std::string_view, CallText> ops;
  /// By op and class.
  std::map<std::pair<std::string_view, std::string_view>, CallText> methods;
  std::map<std::string_view, std::string_view> parts;

  void add_part(std::string_view name, std::string_view expression) {
    if (!parts.emplace(name, expression).second) throw std::logic_error("two parts are " + std::string(name));
  }
};

#define DIMFUZZ_DECLARE(name) void bind_##name(CallTexts& entries);
DIMFUZZ_FAMILIES(DIMFUZZ_DECLARE)
#undef DIMFUZZ_DECLARE

}  // namespace dimfuzz::impl
