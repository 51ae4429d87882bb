#include "fuzz/call.hpp"

namespace dimfuzz {

void gradient_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
