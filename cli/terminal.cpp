#include "cli/terminal.hpp"

#include <fmt/color.h>
#include <unistd.h>

#include <cstdlib>

namespace dimfuzz::cli {

std::string_view variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool is_terminal(std::FILE* stream) { return isatty(fileno(stream)) != 0 && variable("TERM") != "dumb"; }

std::string with_headline(const std::string& text) {
  if (!is_terminal(stdout) || !variable("NO_COLOR").empty()) return text;
  const std::string headline = text.substr(0, text.find('\n'));
  return fmt::format("{}{}", fmt::styled(headline, fmt::emphasis::bold | fg(fmt::terminal_color::red)),
                     text.substr(headline.size()));
}

}  // namespace dimfuzz::cli
