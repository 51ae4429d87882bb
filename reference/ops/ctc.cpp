#include "reference/ops/ctc.hpp"

#include "reference/dim.hpp"

namespace dimfuzz::reference {
namespace {

/// The first frames of an alignment, and how many targets they spell.
struct Prefix {
  Labels path;
  std::int64_t spelt = 0;

  [[nodiscard]] Prefix then(std::int64_t symbol, std::int64_t newly_spelt) const {
    Prefix longer{path, spelt + newly_spelt};
    longer.path.push_back(symbol);
    return longer;
  }
};

/// The next frame is a blank, the same label again, or the next target.
void extend(const Prefix& prefix, const Labels& targets, Topology topology, std::vector<Prefix>& longer) {
  longer.push_back(prefix.then(topology.blank, 0));
  const bool loops = topology.label_loop && !prefix.path.empty() && prefix.path.back() != topology.blank;
  if (loops) longer.push_back(prefix.then(prefix.path.back(), 0));
  if (prefix.spelt == std::ssize(targets)) return;
  const std::int64_t next = targets[prefix.spelt];
  if (!loops || next != prefix.path.back()) longer.push_back(prefix.then(next, 1));
}

}  // namespace

std::vector<Labels> Alignments::of(const Labels& targets, std::int64_t frames) {
  std::vector<Prefix> prefixes(std::ssize(targets) <= frames ? 1 : 0);
  for (std::int64_t length = 1; length <= frames; ++length) {
    std::vector<Prefix> longer;
    for (const Prefix& prefix : prefixes) extend(prefix, targets, topology_, longer);
    std::erase_if(longer,
                  [&](const Prefix& each) { return std::ssize(targets) - each.spelt > frames - length; });
    work_ += length * std::ssize(longer);
    require<TooLarge>(work_ <= max_elements, "there are too many alignments to list");
    prefixes = std::move(longer);
  }
  std::vector<Labels> paths;
  paths.reserve(prefixes.size());
  for (Prefix& prefix : prefixes) paths.push_back(std::move(prefix.path));
  return paths;
}

}  // namespace dimfuzz::reference
