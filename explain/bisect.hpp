// Finds the version at which a case began, or ceased, to fail.
#pragma once

#include <functional>
#include <optional>
#include <vector>

namespace dimfuzz {

enum class Fate { passes, fails, cannot_run };

struct Bisection {
  /// That of the newest version that can run the case.
  Fate newest = Fate::cannot_run;
  /// The last version with the other fate, and the first one after it with that of the newest. None of the
  /// versions that were tried between them can run the case.
  std::optional<std::pair<std::size_t, std::size_t>> change;
  std::size_t tried = 0;
};

/// Versions are numbered from the oldest, and each is tested once at most. A bug that came and went shows
/// at neither end, so the `suspects` are tried, and then versions at ever finer intervals.
Bisection bisect(std::size_t count, const std::vector<std::size_t>& suspects,
                 const std::function<Fate(std::size_t)>& test);

}  // namespace dimfuzz
