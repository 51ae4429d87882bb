#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_module(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
