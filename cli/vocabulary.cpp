#include "cli/vocabulary.hpp"

#include <fmt/ranges.h>

#include <ranges>

#include "lang/suggest.hpp"

namespace dimfuzz::cli {
namespace {

template <class Map>
std::vector<std::string_view> words_of(const Map& map) {
  return {std::from_range, map | std::views::keys};
}

}  // namespace

std::string completion_script(const Vocabulary& vocabulary, const std::string& shell) {
  std::string values;
  std::string flags;
  for (const auto& [command, own] : vocabulary) {
    flags += fmt::format("    {}:*:-*) words='{}' ;;\n", command, fmt::join(words_of(own), " "));
    for (const auto& [flag, choices] : own) {
      if (!choices.empty())
        values += fmt::format("    {}:{}:*) words='{}' ;;\n", command, flag, fmt::join(choices, " "));
    }
  }
  return fmt::format(R"script({}_dimfuzz() {{
  local words= word=${{COMP_WORDS[COMP_CWORD]}}
  case ${{COMP_WORDS[1]}}:${{COMP_WORDS[COMP_CWORD - 1]}}:$word in
{}{}  esac
  if ((COMP_CWORD == 1)); then words='{} --help --version'; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _dimfuzz dimfuzz
)script",
                     shell == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "", values, flags,
                     fmt::join(words_of(vocabulary), " "));
}

std::string unknown_word(const Vocabulary& vocabulary, const std::string& command, const std::string& word) {
  const auto hint = [](const std::string& found) { return found.empty() ? "; see --help" : found; };
  const auto flags = vocabulary.find(command);
  if (flags == vocabulary.end())
    return fmt::format("unknown command '{}'{}", word, hint(suggestion(word, words_of(vocabulary))));
  const std::string flag = word.substr(0, word.find('='));
  return fmt::format("{} takes no '{}'{}", command, flag, hint(suggestion(flag, words_of(flags->second))));
}

}  // namespace dimfuzz::cli
