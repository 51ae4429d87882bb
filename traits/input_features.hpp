// Which kinds of input each step of a case had.
#pragma once

#include <bitset>
#include <unordered_map>

#include "check/verdict.hpp"

namespace dimfuzz {

using InputFeatures = std::bitset<input_feature_names.size()>;

/// `held` has the results of the steps before this one.
InputFeatures features_of_inputs(const Case& program, std::size_t index,
                                 const std::vector<std::vector<Held>>& held);

/// The same for a caller that keeps no results.
class FeatureNotes {
 public:
  void note(const Step& step, const std::vector<Held>& results);
  [[nodiscard]] InputFeatures of_inputs(const Step& step) const;

 private:
  /// Only of the values that have any.
  std::unordered_map<std::string, InputFeatures> by_name_;
};

}  // namespace dimfuzz
