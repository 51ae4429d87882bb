#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "lang/case.hpp"

namespace dimfuzz {

/// Checks syntax, names, and each call against its signature. Throws BadInput with line, column and cause.
Case parse(std::string_view text, const std::string& file = "<case>");

Case parse_file(const std::filesystem::path& file);

}  // namespace dimfuzz
