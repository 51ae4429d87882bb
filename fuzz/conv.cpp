#include "fuzz/call.hpp"

namespace dimfuzz {

void conv_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
