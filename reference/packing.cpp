#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_packing(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
