#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_conv(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
