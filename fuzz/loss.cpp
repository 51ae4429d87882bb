#include "fuzz/call.hpp"

namespace dimfuzz {

void loss_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
