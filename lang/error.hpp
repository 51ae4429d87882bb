#pragma once

#include <stdexcept>
#include <string>

#include "lang/case.hpp"

namespace dimfuzz {

/// Something that the user gave is wrong: a file, a flag, a name. The command exits with status 2.
struct BadInput : std::runtime_error {
  using std::runtime_error::runtime_error;

  BadInput(const std::string& file, Position position, const std::string& cause)
      : std::runtime_error(file + ":" + std::to_string(position.line) + ":" +
                           std::to_string(position.column) + ": " + cause) {}
};

}  // namespace dimfuzz
