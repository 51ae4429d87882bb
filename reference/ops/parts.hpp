// More parts of families that have files of their own. The family's function calls them.
#pragma once

#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_copies(Meanings& ops);
void define_control_flow(Meanings& ops);
void define_assignments(Meanings& ops);
void define_durations(Meanings& ops);

}  // namespace dimfuzz::reference
