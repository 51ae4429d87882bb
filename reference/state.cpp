#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_state(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
