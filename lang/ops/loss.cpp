#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_loss(Family /*family*/) {}

}  // namespace dimfuzz::ops
