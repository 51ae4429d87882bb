#include "fuzz/call.hpp"

namespace dimfuzz {

void order_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
