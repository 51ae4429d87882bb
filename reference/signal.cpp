#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_signal(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
