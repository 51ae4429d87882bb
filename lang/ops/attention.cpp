#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_attention(Family /*family*/) {}

}  // namespace dimfuzz::ops
