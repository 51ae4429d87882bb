// What an exported test and its file are called.
#pragma once

#include <string>

#include "lang/case.hpp"

namespace dimfuzz {

/// At most 40 letters, digits and `_`, for the case in a file with this stem. A stem that is too long gives
/// way to a part of its checksum, so the name hangs neither on the target nor on the other cases.
std::string test_name(const std::string& stem, const Case& program);

/// The op that the case is about: the last one, or the module that it calls, or "" if there is none.
/// `gradient` counts only where there is no other.
std::string main_op(const Case& program);

}  // namespace dimfuzz
