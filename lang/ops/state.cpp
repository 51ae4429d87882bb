#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_state(Family /*family*/) {}

}  // namespace dimfuzz::ops
