#include "cli/target_options.hpp"

#include <cstdlib>

#include "report/text.hpp"

namespace dimfuzz::cli {

std::string command_line(const std::string& subcommand, const TargetOptions& target,
                         const std::vector<std::string>& arguments) {
  const char* program = std::getenv("DIMFUZZ_COMMAND");
  std::vector<std::string> words{program != nullptr ? program : program_invocation_name, subcommand};
  if (target.name != TargetOptions().name) words.insert(words.end(), {"--target", target.name});
  if (target.python) words.insert(words.end(), {"--python", *target.python});
  if (target.device != TargetOptions().device) words.insert(words.end(), {"--device", target.device});
  words.append_range(arguments);
  return shell_line(words);
}

}  // namespace dimfuzz::cli
