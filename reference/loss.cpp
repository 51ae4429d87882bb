#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_loss(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
