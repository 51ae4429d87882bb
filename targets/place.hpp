#pragma once

#include <cstdint>
#include <string>

namespace dimfuzz {

/// A line of the library's source, and the function that holds it.
struct Place {
  std::string file;
  std::int64_t line = 0;
  std::string function;
  /// In a model, the dotted name of the submodule at work.
  std::string module;
  /// Its class, if the line is the one that calls it.
  std::string module_class;

  auto operator<=>(const Place&) const = default;
};

}  // namespace dimfuzz
