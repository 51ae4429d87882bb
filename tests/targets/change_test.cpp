// python/test_source_change.py tests which lines count as changed.
#include "targets/change.hpp"

#include <gtest/gtest.h>
#include <unistd.h>

#include <fstream>

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;

TEST(Change, HasTheLinesWithTheirMarkersAndApproach) {
  const fs::path folder = fs::path(testing::TempDir()) / ("dimfuzz-change-" + std::to_string(getpid()));
  for (const char* side : {"1", "2"}) {
    fs::create_directories(folder / side / "ops");
    std::ofstream(folder / side / "ops/scale.py")
        << "SCALE = " << side << "\ndef scale(x):\n  x = abs(x)\n  if x:\n    return x * SCALE\n";
    std::ofstream(folder / side / "native.cpp") << side;
  }
  const Change change = change_between(folder / "1", folder / "2", {});
  fs::remove_all(folder);

  using Lines = std::vector<SourceLine>;
  ASSERT_EQ(change.lines.size(), 1);
  EXPECT_EQ(change.lines[0].place, (SourceLine{"ops/scale.py", 1}));
  EXPECT_EQ(change.lines[0].markers, (Lines{{"ops/scale.py", 5}}));
  EXPECT_EQ(change.lines[0].approach, (Lines{{"ops/scale.py", 4}, {"ops/scale.py", 3}}));
  EXPECT_EQ(change.other_files, std::vector<std::string>{"native.cpp"});
}

TEST(Change, NeedsBothFolders) { EXPECT_THROW(change_between("no/such", "targets/python", {}), TargetError); }

}  // namespace
}  // namespace dimfuzz
