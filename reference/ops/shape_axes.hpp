// The shape ops that add, remove, cut and regroup axes.
#pragma once

#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_axes(Meanings& ops);

}  // namespace dimfuzz::reference
