#include "fuzz/explore.hpp"

#include "harness/check.hpp"

namespace dimfuzz {

Case Source::at(std::int64_t number) const {
  Choices choices(seed, number);
  return generate(choices, ops, layout);
}

void Harvest::try_case(Target& target, const Case& program, std::int64_t number) {
  ++cases;
  if (program.steps.empty()) return;
  Verdict verdict = examine(target, program);
  tally += verdict.tally;
  for (Failure& failure : verdict.failures) sightings.emplace_back(number, program, std::move(failure));
}

Harvest explore(Target& target, const Source& source, Batch batch) {
  Harvest harvest;
  for (std::int64_t number = batch.first; number < batch.first + batch.count; ++number) {
    harvest.try_case(target, source.at(number), number);
  }
  return harvest;
}

}  // namespace dimfuzz
