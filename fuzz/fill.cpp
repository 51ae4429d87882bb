#include "fuzz/call.hpp"

namespace dimfuzz {

void fill_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
