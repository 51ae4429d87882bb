#include "fuzz/call.hpp"

namespace dimfuzz {

void packing_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
