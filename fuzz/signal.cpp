#include "fuzz/call.hpp"

namespace dimfuzz {

void signal_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
