#include "reference/call.hpp"

namespace dimfuzz::reference {

void define_statistics(Meanings& /*ops*/) {}

}  // namespace dimfuzz::reference
