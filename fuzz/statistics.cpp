#include "fuzz/call.hpp"

namespace dimfuzz {

void statistics_recipes(Recipes& /*recipes*/) {}

}  // namespace dimfuzz
