#include "targets/history.hpp"

#include "lang/error.hpp"
#include "targets/script.hpp"

namespace dimfuzz {

History::History(const std::string& target, const std::optional<std::filesystem::path>& python)
    : python_(python.value_or("python3")) {
  if (target == "returnn") return;
  constexpr std::string_view prefix = "returnn@";
  if (!target.starts_with(prefix))
    throw BadInput(
        "bisect takes --target returnn for releases, or returnn@PATH for the commits of a checkout");
  const std::string source = target.substr(prefix.size());
  if (std::filesystem::is_directory(source)) {
    checkout_ = source;
  } else {
    last_release_ = source;
  }
}

std::vector<std::string> History::command(std::vector<std::string> arguments) const {
  arguments.insert(arguments.begin(), {python_, script("returnn_history.py")});
  if (checkout_) arguments.push_back("--checkout=" + *checkout_);
  return arguments;
}

std::vector<Version> History::versions(const std::string& from, const std::string& to) const {
  std::vector<Version> versions;
  const std::string& last = to.empty() ? last_release_ : to;
  for (const nlohmann::json& each : ask_script(command({"--first=" + from, "--last=" + last}), "versions"))
    versions.emplace_back(each.at("name"), each.at("title"), each.at("number"));
  return versions;
}

std::string History::target_for(const Version& version) const {
  if (!checkout_) return "returnn@" + version.name;
  return "returnn@" + ask_script(command({"--unpack=" + version.name}), "folder").get<std::string>();
}

}  // namespace dimfuzz
