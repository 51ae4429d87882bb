// Remembers how values were computed from tensors with `requires_grad`, so that `gradient` can do it again.
#pragma once

#include "reference/value.hpp"

namespace dimfuzz::reference {

struct RecordedStep {
  Step step;
  Scope inputs;
  /// As the target held them.
  Results results;
};

/// Has no origin for a value through which no gradient flows.
Provenance provenance_of(const Value& value);

/// The step's results, each with its provenance. `scope` has the step's inputs.
Results recorded(const Step& step, Results results, const Scope& scope);

/// The step that made a value and all those before it, each once and after those of its inputs.
std::vector<const RecordedStep*> lineage(const Value& value);

}  // namespace dimfuzz::reference
