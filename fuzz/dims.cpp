#include "fuzz/call.hpp"

namespace dimfuzz {

void dims_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
