#include "report/junit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <regex>

namespace dimfuzz {
namespace {

std::string escaped(std::string_view text) {
  // XML must be UTF-8 throughout, and this replaces the bytes that are not.
  const std::string valid = nlohmann::json::parse(
      nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
  static const std::regex noncharacters("\uFFFE|\uFFFF");  // which XML forbids
  std::string xml;
  for (const unsigned char c : std::regex_replace(valid, noncharacters, "\uFFFD")) {
    if (std::string_view("<>&\"\n\t").contains(c)) {
      xml += fmt::format("&#{};", +c);
    } else {
      xml += c < ' ' ? ' ' : c;  // XML has no way to write other control characters
    }
  }
  return xml;
}

}  // namespace

std::string junit(const std::string& suite, const std::vector<TestCase>& cases) {
  const auto count = [&](std::string_view outcome) {
    return std::ranges::count(cases, outcome, &TestCase::outcome);
  };
  std::string xml = fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
      "<testsuite name=\"{}\" tests=\"{}\" failures=\"{}\" errors=\"{}\" skipped=\"{}\">\n",
      escaped(suite), cases.size(), count("failure"), count("error"), count("skipped"));
  for (const auto& [name, outcome, message, place] : cases) {
    xml += fmt::format(R"(  <testcase classname="{}" name="{}")", escaped(suite), escaped(name));
    if (place) xml += fmt::format(R"( file="{}" line="{}")", escaped(place->file), place->line);
    xml += '>';
    // Some services show the attribute, and GitLab the text.
    if (!outcome.empty()) xml += fmt::format(R"(<{0} message="{1}">{1}</{0}>)", outcome, escaped(message));
    xml += "</testcase>\n";
  }
  return xml + "</testsuite>\n";
}

}  // namespace dimfuzz
