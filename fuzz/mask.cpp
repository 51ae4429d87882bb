#include "fuzz/call.hpp"

namespace dimfuzz {

void mask_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
