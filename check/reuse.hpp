// The generator and the shrinker have evaluated a case before it is checked. Those results hold for each step
// whose inputs the target has got to the bit.
#pragma once

#include <string_view>
#include <unordered_set>

#include "check/verdict.hpp"
#include "lang/name_hash.hpp"

namespace dimfuzz {

class EarlierResults {
 public:
  /// By step, from inputs that were `stored`. Without any, nothing is reused.
  explicit EarlierResults(std::span<const reference::Results> results)
      : results_(results), unchanged_(results.size()) {}

  /// Null if the step must be evaluated again.
  [[nodiscard]] const reference::Results* of(std::size_t index, std::span<const std::string> inputs) const;
  /// What the target holds after a step whose results were reused. The step must outlive this object.
  void note(const Step& step, const reference::Results& wanted, const std::vector<Held>& held);

 private:
  std::span<const reference::Results> results_;
  /// The names whose values are those that the earlier evaluation went on with.
  std::unordered_set<std::string_view, NameHash> unchanged_;
};

}  // namespace dimfuzz
