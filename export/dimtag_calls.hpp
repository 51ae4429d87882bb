// How dimtag spells each op. It follows the bindings in `targets/impl/ops/`.
#pragma once

#include "export/plan.hpp"

namespace dimfuzz::cpp {

/// The expression for a statement of the plan that is an op or a `dim`.
std::string call_of(const PlannedStep& statement, const TestPlan& plan);

}  // namespace dimfuzz::cpp
