#include "fuzz/call.hpp"

namespace dimfuzz {

void attention_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
