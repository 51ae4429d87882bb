// The words of the command line, for completing them and for suggesting the one that was meant.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace dimfuzz::cli {

/// For each flag, the values that it takes if those are few.
using Flags = std::map<std::string, std::vector<std::string>>;
/// By subcommand.
using Vocabulary = std::map<std::string, Flags>;

/// For "bash" or "zsh".
std::string completion_script(const Vocabulary& vocabulary, const std::string& shell);

/// A message for a word that `command`, or for "" the program itself, does not take.
std::string unknown_word(const Vocabulary& vocabulary, const std::string& command, const std::string& word);

}  // namespace dimfuzz::cli
