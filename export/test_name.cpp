#include "export/test_name.hpp"

#include <fmt/format.h>

#include <ranges>
#include <regex>

#include "check/verdict.hpp"
#include "edit/modules.hpp"
#include "export/checksum.hpp"
#include "lang/model.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

constexpr std::size_t longest = 40;
constexpr std::size_t checksum_digits = 4;

std::string identifier_for(const std::string& text) {
  static const std::regex separators("[^A-Za-z0-9]+");
  static const std::regex ends("^_|_$");
  return std::regex_replace(std::regex_replace(text, separators, "_"), ends, "");
}

/// The kind of failure that the stem of a finding names, or "".
std::string kind_in(const std::string& stem) {
  for (const int kind : std::views::iota(0, std::to_underlying(FailureKind::missing) + 1)) {
    const std::string name(name_of(FailureKind{kind}));
    if ((stem + "-").contains("-" + name + "-")) return name;
  }
  return "";
}

std::string first_words(const std::string& name, std::size_t room) {
  return name.size() <= room ? name : name.substr(0, std::min(room, name.rfind('_', room)));
}

}  // namespace

std::string test_name(const std::string& stem, const Case& program) {
  std::string name = identifier_for(stem);
  if (!name.empty() && name.size() <= longest) return name;
  // A long signature starts with a function inside the library, which says less than the op.
  if (const std::string kind = kind_in(stem); !kind.empty() || name.empty())
    name = identifier_for(main_op(program) + "_" + kind);
  return identifier_for(fmt::format("{}_{:.{}}", first_words(name, longest - checksum_digits - 1),
                                    checksum(stem), checksum_digits));
}

std::string main_op(const Case& program) {
  std::string op;
  for (const auto& [index, step] : std::views::enumerate(program.steps)) {
    if (step.op == "model") op = model_name(step);
    if (schema_of(step.op).is_op() && (step.op != "gradient" || op.empty()))
      op = program.steps[module_of(program, index).value_or(index)].op;
  }
  return op;
}

}  // namespace dimfuzz
