// A step as a call of dimtag: its entry in targets/impl/ops/, with the arguments in the place of the readers.
#pragma once

#include <optional>
#include <string>

#include "export/plan.hpp"
#include "targets/impl/call_texts.hpp"

namespace dimfuzz::cpp {

struct DimtagCall {
  std::string source;
  impl::Returns returns = impl::Returns::fields;
};

/// Leaves out the options that the step does not give. Nothing for a method that the module's class lacks.
std::optional<DimtagCall> call_of(const Step& step, const TestPlan& plan);

}  // namespace dimfuzz::cpp
