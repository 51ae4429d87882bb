#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_fill(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
