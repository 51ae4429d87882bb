#include "targets/change.hpp"

#include "targets/protocol_json.hpp"
#include "targets/script.hpp"

namespace dimfuzz {

Change change_between(const std::filesystem::path& base, const std::filesystem::path& target,
                      const std::optional<std::filesystem::path>& python) {
  const nlohmann::json answer = ask_script({interpreter(python), script("source_change.py"), base, target},
                                           "change", "compare the sources");
  Change change{.other_files = answer.at("other_files")};
  for (const nlohmann::json& each : answer.at("lines")) {
    change.lines.push_back({.place = {each.at("file"), each.at("line")},
                            .markers = protocol::lines_from(each.at("markers")),
                            .approach = protocol::lines_from(each.at("approach"))});
  }
  return change;
}

}  // namespace dimfuzz
