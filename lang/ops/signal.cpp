#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_signal(Family /*family*/) {}

}  // namespace dimfuzz::ops
