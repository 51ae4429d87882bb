// The stack that a Python worker prints when it crashes or hangs.
#pragma once

#include "targets/target.hpp"

namespace dimfuzz {

/// The library's frames of the last stack in the text, innermost first, with files relative to its folder.
std::vector<Place> stack_in(const std::string& text, const std::string& source_folder);

}  // namespace dimfuzz
