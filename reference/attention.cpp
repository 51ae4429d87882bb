#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_attention(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
