#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_sequence(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
