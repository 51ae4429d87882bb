#include "locate/stack.hpp"

#include <regex>
#include <sstream>

namespace dimfuzz {

std::vector<Place> stack_in(const std::string& text, const std::string& source_folder) {
  static const std::regex frame(R"re(\s*File "(.*)", line (\d{1,9}) in (.*))re");
  const std::string inside = source_folder + '/';
  std::vector<Place> stack;
  std::istringstream lines(text);
  for (std::string line; !source_folder.empty() && std::getline(lines, line);) {
    if (line.ends_with("(most recent call first):")) stack.clear();
    std::smatch parts;
    if (std::regex_match(line, parts, frame) && parts[1].str().starts_with(inside))
      stack.emplace_back(parts[1].str().substr(inside.size()), std::stoll(parts[2]), parts[3]);
  }
  return stack;
}

}  // namespace dimfuzz
