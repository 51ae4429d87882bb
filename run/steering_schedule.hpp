// A batch is steered by the outcomes of batches well before it, in the order of their numbers. So a case
// depends on neither the clock nor the number of jobs, and jobs rarely wait for each other.
#pragma once

#include <map>
#include <memory>

#include "generate/steering.hpp"

namespace dimfuzz {

class SteeringSchedule {
 public:
  void submit(std::int64_t batch, std::vector<CallOutcome> outcomes);
  /// Null while a batch that it needs is still out. Ask for batches in order.
  std::shared_ptr<const Experience> for_batch(std::int64_t batch);

 private:
  std::map<std::int64_t, std::vector<CallOutcome>> waiting_;
  std::int64_t learnt_ = 0;
  Experience latest_;
  /// By the number of batches that went into them.
  std::map<std::int64_t, std::shared_ptr<const Experience>> snapshots_{{0, std::make_shared<Experience>()}};
};

}  // namespace dimfuzz
