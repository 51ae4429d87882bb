#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_fill(Family /*family*/) {}

}  // namespace dimfuzz::ops
