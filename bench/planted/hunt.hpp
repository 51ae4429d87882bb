// A blind campaign against one planted fault.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/planted/fault.hpp"
#include "run/campaign.hpp"

namespace dimfuzz::planted {

struct Hunt {
  /// Until the first finding of the fault's op and kind, if there was one.
  std::optional<double> seconds;
  /// The signatures of findings in other ops.
  std::vector<std::string> misblamed;
};

/// Ends at that finding, or at the limits of the campaign.
Hunt hunt(const Fault& fault, Campaign campaign);

}  // namespace dimfuzz::planted
