#include "explain/bisect.hpp"

#include <algorithm>
#include <map>
#include <ranges>

namespace dimfuzz {
namespace {

using Versions = std::vector<std::size_t>;

/// A search gives up once it has cut its range into so many parts.
constexpr std::size_t finest = 32;

/// The versions between two others: the middle one, then the middles of the halves, and so on.
Versions spread(std::size_t first, std::size_t last) {
  Versions versions;
  for (std::size_t parts = 2; parts <= finest; parts *= 2) {
    for (std::size_t part = 1; part < parts; part += 2) {
      const std::size_t version = first + ((last - first) * part / parts);
      if (version != first) versions.push_back(version);
    }
  }
  return versions;
}

class Search {
 public:
  explicit Search(const std::function<Fate(std::size_t)>& test) : test_(test) {}

  Bisection run(std::size_t count, Versions suspects) {
    Versions from_the_end;
    for (std::size_t back = 1; back <= count; back += 1 + (back / 4)) from_the_end.push_back(count - back);
    const std::optional<std::size_t> newest = first_to_run(from_the_end);
    if (!newest) return {.tried = fates_.size()};

    suspects.push_back(0);
    suspects.append_range(spread(0, *newest));
    const auto other = std::ranges::find_if(suspects, [&](std::size_t version) {
      return version < *newest && fate(version) != Fate::cannot_run && fate(version) != fate(*newest);
    });
    Bisection result{fate(*newest)};
    if (other != suspects.end()) result.change = narrow(*other, *newest);
    result.tried = fates_.size();
    return result;
  }

 private:
  Fate fate(std::size_t version) {
    if (!fates_.contains(version)) fates_[version] = test_(version);
    return fates_[version];
  }

  std::optional<std::size_t> first_to_run(const Versions& versions) {
    const auto found = std::ranges::find_if(
        versions, [&](std::size_t version) { return fate(version) != Fate::cannot_run; });
    return found == versions.end() ? std::nullopt : std::optional(*found);
  }

  std::pair<std::size_t, std::size_t> narrow(std::size_t before, std::size_t after) {
    const Fate later = fate(after);
    after = std::find_if(fates_.find(before), fates_.end(), [&](const auto& known) {
              return known.second == later;
            })->first;
    while (const std::optional<std::size_t> middle = first_to_run(spread(before, after)))
      (fate(*middle) == later ? after : before) = *middle;
    return {before, after};
  }

  const std::function<Fate(std::size_t)>& test_;
  std::map<std::size_t, Fate> fates_;
};

}  // namespace

Bisection bisect(std::size_t count, const Versions& suspects, const std::function<Fate(std::size_t)>& test) {
  return Search(test).run(count, suspects);
}

}  // namespace dimfuzz
