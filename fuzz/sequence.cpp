#include "fuzz/call.hpp"

namespace dimfuzz {

void sequence_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
