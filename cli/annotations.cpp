#include "cli/annotations.hpp"

#include "cli/terminal.hpp"
#include "lang/print.hpp"
#include "locate/locator.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

std::string escaped(std::string_view text, std::string_view special) {
  std::string safe;
  for (const char letter : text) {
    if (special.contains(letter)) {
      safe += fmt::format("%{:02X}", letter);
    } else {
      safe += letter;
    }
  }
  return safe;
}

std::string message(std::string_view text) { return escaped(text, "%\r\n"); }
std::string property(std::string_view text) { return escaped(text, "%\r\n:,"); }

}  // namespace

void annotate(const Finding& finding, const Capabilities& target) {
  if (variable("GITHUB_ACTIONS") != "true" || finding.where.empty()) return;
  const Place& place = finding.where.front();
  const fs::path workspace = variable("GITHUB_WORKSPACE").empty() ? "." : variable("GITHUB_WORKSPACE");
  const fs::path in_repository = fs::proximate(import_root(target) / place.file, workspace);
  const std::string file = *in_repository.begin() == ".." ? place.file : in_repository.string();
  fmt::println("::error file={},line={},title={}::{}", property(file), place.line,
               property("dimfuzz: " + finding.signature()),
               message(fmt::format("{}\n{}\n{}", finding.failure.detail, describe_explanation(finding),
                                   print(finding.program))));
}

}  // namespace dimfuzz::cli
