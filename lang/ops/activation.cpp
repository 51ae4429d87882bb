#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_activation(Family /*family*/) {}

}  // namespace dimfuzz::ops
