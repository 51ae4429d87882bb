// Generates, runs and checks cases, a batch at a time. What fails is left to the campaign.
#pragma once

#include <vector>

#include "fuzz/generate.hpp"
#include "harness/verdict.hpp"
#include "targets/target.hpp"

namespace dimfuzz {

enum class Engine { random, libfuzzer };

/// Where cases come from.
struct Source {
  Engine engine = Engine::random;
  std::uint64_t seed = 0;
  Ops ops;
  Layout layout = Layout::any;

  /// The random engine's case of this number.
  [[nodiscard]] Case at(std::int64_t number) const;
};

struct Batch {
  std::int64_t first = 0;
  std::int64_t count = 0;
};

struct Sighting {
  std::int64_t number = 0;
  Case program;
  Failure failure;
};

struct Harvest {
  std::int64_t cases = 0;
  Tally tally;
  std::vector<Sighting> sightings;

  /// Runs and checks one more case.
  void try_case(Target& target, const Case& program, std::int64_t number);
};

/// Runs the random engine's cases.
Harvest explore(Target& target, const Source& source, Batch batch);

}  // namespace dimfuzz
