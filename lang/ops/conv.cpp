#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_conv(Family /*family*/) {}

}  // namespace dimfuzz::ops
