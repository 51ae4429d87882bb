#pragma once

#include <cstddef>
#include <string_view>

namespace dimfuzz {

/// For the short names of values and ops. With the standard hash, libstdc++ searches a small map item by
/// item.
struct NameHash {
  std::size_t operator()(std::string_view name) const noexcept {
    std::size_t hash = 0;
    for (const unsigned char letter : name) hash = (hash * 31) + letter;
    return hash;
  }
};

}  // namespace dimfuzz
