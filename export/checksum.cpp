#include "export/checksum.hpp"

#include <fmt/format.h>

#include <cstdint>

namespace dimfuzz {

std::string checksum(std::string_view text) {
  std::uint32_t hash = 2166136261U;  // FNV-1a
  for (const unsigned char byte : text) hash = (hash ^ byte) * 16777619U;
  return fmt::format("{:08x}", hash);
}

std::string with_checksum(const std::string& text, std::string_view open, std::string_view close) {
  return fmt::format("{}{}Exported by dimfuzz, checksum {}{}\n", text, open, checksum(text), close);
}

bool is_unedited(std::string_view file, std::string_view open, std::string_view close) {
  const std::size_t comment = with_checksum("", open, close).size();
  return file.size() >= comment &&
         file == with_checksum(std::string(file.substr(0, file.size() - comment)), open, close);
}

}  // namespace dimfuzz
