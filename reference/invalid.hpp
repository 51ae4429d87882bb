#pragma once

#include <fmt/format.h>

#include <stdexcept>

namespace dimfuzz::reference {

/// The call has no meaning.
struct Invalid : std::runtime_error {
  using std::runtime_error::runtime_error;
};

/// The call may have a meaning, but the reference will not work it out.
struct TooLarge : Invalid {
  using Invalid::Invalid;
};

// Every library should refuse these, and calls with WrongSizes. On other invalid calls libraries may differ.
struct MissingDim : Invalid {
  using Invalid::Invalid;
};
struct OutOfRange : Invalid {
  using Invalid::Invalid;
};

template <class Error = Invalid, class... Args>
void require(bool holds, fmt::format_string<const Args&...> otherwise, const Args&... args) {
  if (!holds) throw Error(fmt::format(otherwise, args...));
}

}  // namespace dimfuzz::reference
