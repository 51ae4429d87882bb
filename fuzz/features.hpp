// Operands for the ops that find their axis by the `feature_dim`.
#pragma once

#include "fuzz/inputs.hpp"

namespace dimfuzz {

/// A new literal over `features` and some other dims, with `features` as its `feature_dim`.
Operand draw_with_features(Draft& draft, const reference::Dim& features, DTypes allowed);

}  // namespace dimfuzz
