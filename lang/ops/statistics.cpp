#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_statistics(Family /*family*/) {}

}  // namespace dimfuzz::ops
