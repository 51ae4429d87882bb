// GoogleTest files for `impl/`.
#pragma once

#include "export/plan.hpp"

namespace dimfuzz {

/// A whole source file, which needs only dimtag and GoogleTest.
std::string write_gtest(const TestPlan& plan);

}  // namespace dimfuzz
