// Most calls of a mutated case are those of its parent. Running them again would show nothing.
#pragma once

#include <cstdint>
#include <vector>

#include "edit/refit.hpp"

namespace dimfuzz {

class NewCalls {
 public:
  /// Remembers the calls of a case, and returns the steps that the new ones among them need. A call is new in
  /// each setup of the target.
  ValidCase take(const ValidCase& whole, const std::string& setup);

 private:
  /// Hashes of calls with all that they depend on. A new one takes the place of an old one.
  std::vector<std::uint64_t> seen_ = std::vector<std::uint64_t>(1 << 18);
};

}  // namespace dimfuzz
