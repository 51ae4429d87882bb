// What is shown otherwise on a terminal than in a log.
#pragma once

#include <cstdio>
#include <string>

namespace dimfuzz::cli {

/// That of the environment, or "".
std::string_view variable(const char* name);

/// One that understands escape sequences.
bool is_terminal(std::FILE* stream);

/// The text for stdout, with its first line in red if that is a terminal and NO_COLOR is not set.
std::string with_headline(const std::string& text);

}  // namespace dimfuzz::cli
