#pragma once

#include "traits/removals.hpp"

namespace dimfuzz {

/// A way to take a possible need out of a case.
struct Experiment {
  std::string need;
  Removal removal;
  /// To blame instead if only some of the variants end the failure.
  std::string_view otherwise;
};

}  // namespace dimfuzz
