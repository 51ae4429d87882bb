#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "bench/planted/hunt.hpp"

namespace dimfuzz::planted {
namespace {

TEST(PlantedFaults, CoverEveryFamily) {
  std::set<std::string_view> untouched;
  for (const OpSchema* op : ops_named()) untouched.insert(op->family);
  for (const Fault& fault : all_faults()) untouched.erase(schema_of(fault.op).family);
  EXPECT_EQ(untouched, std::set<std::string_view>{});
}

// Among a few ops only, to be quick. The benchmark hunts among all.
TEST(PlantedFaults, AreFoundAndBlamedOnTheirOps) {
  for (const Fault& fault : all_faults()) {
    SCOPED_TRACE(std::string(fault.op) + " " + std::string(fault.description));
    std::vector<std::string> ops{std::string(fault.op), "add", "gradient"};
    if (schema_of(fault.op).family == "module")
      ops.insert(ops.end(), {"call", "initial_state", "transform_encoder"});
    const Hunt outcome = hunt(fault, {.source{.seed = 1, .ops = ops_named(ops)}, .cases = 5000});
    EXPECT_TRUE(outcome.seconds.has_value());
    EXPECT_EQ(outcome.misblamed, std::vector<std::string>{});
  }
}

TEST(PlantedFaults, OneThatChangesNothingIsNotFound) {
  const Fault harmless{"add", FailureKind::wrong_value, "does nothing", [](Site&) {}};
  const Hunt outcome = hunt(harmless, {.source{.seed = 1, .ops = ops_named({"add"})}, .cases = 200});
  EXPECT_FALSE(outcome.seconds.has_value());
}

}  // namespace
}  // namespace dimfuzz::planted
