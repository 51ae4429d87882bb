#pragma once

#include <stdexcept>

namespace dimtag {

/// A call that has no meaning. The message names the dims involved.
struct Error : std::invalid_argument {
  using std::invalid_argument::invalid_argument;
};

}  // namespace dimtag
