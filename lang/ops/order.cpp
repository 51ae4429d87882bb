#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_order(Family /*family*/) {}

}  // namespace dimfuzz::ops
