#include "targets/history.hpp"

#include <fmt/format.h>

#include <regex>

#include "lang/error.hpp"
#include "targets/script.hpp"

namespace dimfuzz {
namespace {

constexpr std::string_view prefix = "returnn@";

/// The PATH of `returnn@PATH`.
std::optional<std::string> checkout_of(const std::string& target) {
  if (!target.starts_with(prefix)) return std::nullopt;
  std::string source = target.substr(prefix.size());
  std::error_code unreadable;
  if (!std::filesystem::is_directory(source, unreadable)) return std::nullopt;
  return source;
}

nlohmann::json ask_checkout(const std::string& checkout, const std::string& flag, const std::string& key,
                            const std::optional<std::filesystem::path>& python) {
  return ask_script({interpreter(python), script("returnn_history.py"), "--checkout=" + checkout, flag}, key,
                    "read the history of " + checkout);
}

}  // namespace

std::string padded_release(const std::string& version) {
  static const std::regex form(R"((1\.\d{8})\.0*(\d+))");
  std::smatch parts;
  if (!std::regex_match(version, parts, form)) return version;
  return fmt::format("{}.{:0>6}", parts.str(1), parts.str(2));
}

History::History(const std::string& target, const std::optional<std::filesystem::path>& python)
    : python_(interpreter(python)) {
  if (target == "returnn") return;
  if (!target.starts_with(prefix))
    throw BadInput(
        "bisect takes --target returnn for releases, or returnn@PATH for the commits of a checkout");
  checkout_ = checkout_of(target);
  if (!checkout_) last_release_ = target.substr(prefix.size());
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

std::string target_at(const std::string& target, const std::string& revision,
                      const std::optional<std::filesystem::path>& python) {
  const auto checkout = checkout_of(target);
  if (!checkout) {
    throw BadInput(fmt::format(
        "'{}' is no git checkout. --since needs --target returnn@PATH; --base takes any target", target));
  }
  if (revision.empty()) throw BadInput("--since needs a git revision, such as HEAD or origin/master");
  return "returnn@" + ask_checkout(*checkout, "--since=" + revision, "folder", python).get<std::string>();
}

std::string commit_of(const std::string& target, const std::optional<std::filesystem::path>& python) {
  const auto checkout = checkout_of(target);
  if (!checkout) return "";
  try {
    return ask_checkout(*checkout, "--head", "commit", python);
  } catch (const std::exception&) {
    return "";  // the commit only labels a run
  }
}

bool has_uncommitted_edits(const std::string& target, const std::optional<std::filesystem::path>& python) {
  return ask_checkout(checkout_of(target).value(), "--has-edits", "has_edits", python);
}

}  // namespace dimfuzz
