// Generates, runs and checks cases, a batch at a time. What fails is left to the campaign.
#pragma once

#include <memory>
#include <vector>

#include "fuzz/generate.hpp"
#include "fuzz/steering.hpp"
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
  [[nodiscard]] Case at(std::int64_t number, Steering* steering = nullptr) const;
};

struct Batch {
  std::int64_t first = 0;
  std::int64_t count = 0;
  /// The target's setup.
  std::string setup;
  /// What steers the random engine, if anything does.
  std::shared_ptr<const Experience> experience;
};

struct Sighting {
  std::int64_t number = 0;
  Case program;
  Failure failure;
  /// That of its batch.
  std::shared_ptr<const Experience> experience;
};

struct Harvest {
  std::int64_t cases = 0;
  Tally tally;
  std::vector<Sighting> sightings;
  /// Those of steered cases.
  std::vector<Trial> trials;

  /// Runs and checks one more case.
  void try_case(Target& target, const Case& program, std::int64_t number, Steering* steering = nullptr);
};

/// Runs the random engine's cases.
Harvest explore(Target& target, const Source& source, const Batch& batch);

}  // namespace dimfuzz
