#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "lang/case.hpp"

namespace dimfuzz {

inline constexpr std::size_t max_case_mib = 16;
inline constexpr std::size_t max_steps = 10'000;

/// Checks syntax, names, and each call against its schema. Throws BadInput with line, column and cause.
Case parse(std::string_view text, const std::string& file = "<case>");

Case parse_file(const std::filesystem::path& file);

}  // namespace dimfuzz
