#include "report/markdown_quoting.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace dimfuzz {
namespace {

/// Longer than any run of backticks in the text, which so cannot end it.
std::string fence_for(const std::string& text, std::size_t shortest) {
  std::string fence(shortest, '`');
  while (text.contains(fence)) fence += '`';
  return fence;
}

}  // namespace

std::string span(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return fmt::format("{0}{1}{2}{1}{0}", fence_for(text, 1), text.contains('`') ? " " : "", text);
}

std::string block(const Snippet& snippet) {
  return fmt::format("{0}{1}\n{2}{3}{0}\n", fence_for(snippet.code, 3), snippet.language, snippet.code,
                     snippet.code.ends_with('\n') ? "" : "\n");
}

}  // namespace dimfuzz
