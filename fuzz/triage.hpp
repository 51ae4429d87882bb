// Decides which failures are worth shrinking. One common bug can cause a quarter of all cases to fail.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "fuzz/explore.hpp"

namespace dimfuzz {

struct Lead {
  Sighting sighting;
  double seconds = 0;
};

/// Takes batches in the order of their numbers, however they arrive, so its choice depends on neither the
/// clock nor the number of jobs.
class Triage {
 public:
  void submit(std::int64_t batch, std::vector<Sighting> sightings, double seconds);
  std::optional<Lead> take();
  /// Stops waiting for batches that will not come.
  void close();

 private:
  void consider(std::vector<Lead> leads);

  std::map<std::int64_t, std::vector<Lead>> waiting_;
  std::int64_t next_batch_ = 0;
  std::map<std::pair<Symptom, std::string>, std::uint64_t> counts_;
  std::deque<Lead> chosen_;
};

}  // namespace dimfuzz
