#include "fuzz/call.hpp"

namespace dimfuzz {

void module_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
