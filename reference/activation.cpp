#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_activation(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
