#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_packing(Family /*family*/) {}

}  // namespace dimfuzz::ops
