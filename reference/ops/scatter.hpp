// The ops of the index family that send elements to the cells that indices name.
#pragma once

#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_scatters(Meanings& ops);

}  // namespace dimfuzz::reference
