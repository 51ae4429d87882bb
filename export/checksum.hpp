// Tells an exported file that is still as it was written from one that somebody has edited.
#pragma once

#include <string>
#include <string_view>

namespace dimfuzz {

/// Eight hex digits, which are the same in every build.
std::string checksum(std::string_view text);

/// The text, and below it a comment with its checksum, between `open` and `close`.
std::string with_checksum(const std::string& text, std::string_view open, std::string_view close);

/// Whether `with_checksum` gave exactly this.
bool is_unedited(std::string_view file, std::string_view open, std::string_view close);

}  // namespace dimfuzz
