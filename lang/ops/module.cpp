#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_module(Family /*family*/) {}

}  // namespace dimfuzz::ops
