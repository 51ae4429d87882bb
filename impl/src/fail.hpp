#pragma once

#include <fmt/format.h>

#include <string>
#include <utility>

#include "dimtag/dim.hpp"
#include "dimtag/error.hpp"

namespace dimtag {

template <class... Args>
[[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) {
  throw Error(fmt::format(format, std::forward<Args>(args)...));
}

/// As in "feat(4)" or "time(up to 7)": names alone need not tell dims apart.
inline std::string describe(const Dim& dim) {
  return fmt::format("{}({}{})", dim.name(), dim.is_ragged() ? "up to " : "", dim.max_size());
}

inline std::string describe(const Dims& dims) {
  std::string list;
  for (const Dim& dim : dims) list += (list.empty() ? "" : ", ") + describe(dim);
  return "[" + list + "]";
}

}  // namespace dimtag
