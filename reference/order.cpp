#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_order(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
