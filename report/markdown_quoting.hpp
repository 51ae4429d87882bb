// Code spans and blocks, as GitHub reads them. No text can end one early.
#pragma once

#include <string>

namespace dimfuzz {

struct Snippet {
  std::string language;
  std::string code;
};

std::string span(std::string text);
std::string block(const Snippet& snippet);

}  // namespace dimfuzz
