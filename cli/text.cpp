#include "cli/text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cstdlib>
#include <ranges>
#include <regex>

namespace dimfuzz::cli {
namespace {

std::string shell_word(const std::string& word) {
  static const std::regex plain(R"([\w@%+=:,./-]+)");
  static const std::regex quote("'");
  return std::regex_match(word, plain) ? word : "'" + std::regex_replace(word, quote, R"('\'')") + "'";
}

}  // namespace

std::string command_line(const std::string& subcommand, const TargetOptions& target,
                         const std::vector<std::string>& arguments) {
  const char* program = std::getenv("DIMFUZZ_COMMAND");
  std::vector<std::string> words{program != nullptr ? program : program_invocation_name, subcommand};
  if (target.name != TargetOptions().name) words.insert(words.end(), {"--target", target.name});
  if (target.python) words.insert(words.end(), {"--python", *target.python});
  words.append_range(arguments);
  return fmt::to_string(fmt::join(words | std::views::transform(shell_word), " "));
}

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

}  // namespace dimfuzz::cli
