// JUnit XML, which CI services show as a list of tests.
#pragma once

#include <string>
#include <vector>

namespace dimfuzz {

struct TestCase {
  std::string name;
  /// "failure", "error", "skipped", or "" for a pass.
  std::string outcome;
  std::string message;
};

std::string junit(const std::string& suite, const std::vector<TestCase>& cases);

}  // namespace dimfuzz
