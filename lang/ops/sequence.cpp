#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_sequence(Family /*family*/) {}

}  // namespace dimfuzz::ops
