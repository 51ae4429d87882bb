#include "fuzz/call.hpp"

namespace dimfuzz {

void activation_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
