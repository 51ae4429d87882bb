#include "fuzz/call.hpp"

namespace dimfuzz {

void state_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
