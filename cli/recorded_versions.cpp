#include "cli/recorded_versions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <regex>

#include "targets/history.hpp"

namespace dimfuzz::cli {
namespace {

bool is_release(const std::string& version) {
  static const std::regex form(R"(1\.\d{8}\.\d{1,6})");
  return std::regex_match(version, form);
}

bool is_commit(const std::string& text) {
  static const std::regex form("[0-9a-f]{40,64}");
  return std::regex_match(text, form);
}

/// "2.14.1" for "2.14.1+cpu", and one spelling for each release of RETURNN.
std::string release_of(const std::string& version) {
  return padded_release(version.substr(0, version.find('+')));
}

void say_unavailable(const std::string& name, const std::string& cause) {
  fmt::println(
      stderr,
      "dimfuzz: cannot run {}, which known cases were seen on. A regression that looks just like one "
      "of them may go unseen. The cause: {}",
      name, cause);
}

}  // namespace

bool is_same_library(const Subject& seen, const Subject& running) {
  return seen.library.empty() ? kind_of(seen.target) == kind_of(running.target)
                              : seen.library == running.library;
}

bool is_same_source(const Subject& seen, const Subject& running) {
  const std::string kind = kind_of(running.target);
  if (kind != kind_of(seen.target) || (kind != "returnn" && kind != "torch-nested")) return false;
  // The version of a checkout says little, and the digest of nested tensors covers little of PyTorch.
  const bool is_same_version = release_of(seen.version) == release_of(running.version);
  if (seen.source_digest.empty()) return is_same_version && !is_checkout(running.target);
  return seen.source_digest == running.source_digest && (is_same_version || kind == "returnn");
}

bool is_same_platform(const Subject& seen, const Subject& running) {
  return seen.device == running.device && seen.mode == running.mode &&
         (seen.torch_version.empty() || release_of(seen.torch_version) == release_of(running.torch_version));
}

RecordedVersions::RecordedVersions(const std::vector<KnownFile>& cases, Workers& target, std::int64_t workers)
    : target_(target) {
  std::map<std::string, std::int64_t> counts;
  for (const KnownFile& known : cases) ++counts[name_of(known)];
  counts.erase("");
  if (counts.empty()) return;
  usual_ = std::ranges::max_element(counts, {}, [](const auto& entry) { return entry.second; })->first;
  if (workers > 0) start(usual_, workers);
}

std::string RecordedVersions::name_of(const KnownFile& known) const {
  const std::string& target = target_.options().name;
  if (!known.seen_on || kind_of(known.seen_on->target) != "returnn" || kind_of(target) != "returnn")
    return "";
  if (is_commit(known.seen_on->commit) && is_checkout(target)) return known.seen_on->commit;
  return is_release(known.seen_on->version) ? padded_release(known.seen_on->version) : "";
}

void RecordedVersions::start(const std::string& name, std::int64_t workers) {
  std::unique_ptr<Workers>& version = versions_[name];
  try {
    const TargetOptions& ours = target_.options();
    const TargetOptions options =
        ours.with_name(is_commit(name) ? target_at(ours.name, name, ours.python) : "returnn@" + name);
    const WorkerCommand command = options.worker();
    if (command.arguments != target_.command().arguments)
      version = std::make_unique<Workers>(options, command, workers);
  } catch (const std::runtime_error& error) {
    say_unavailable(name, error.what());
    unavailable_.insert(name);
  }
}

Workers* RecordedVersions::running(const std::string& name) {
  if (name.empty()) return nullptr;
  if (!versions_.contains(name)) start(name, 1);
  std::unique_ptr<Workers>& version = versions_[name];
  const std::string& digest = target_.subject().source_digest;
  try {
    if (!version || version->subject().source_digest != digest) return version.get();
    aliases_.push_back(version->subject());
  } catch (const TargetError& error) {
    say_unavailable(name, error.what());
    unavailable_.insert(name);
  }
  version.reset();
  return nullptr;
}

Workers* RecordedVersions::usual() { return running(usual_); }
Workers* RecordedVersions::of(const KnownFile& known) { return running(name_of(known)); }
Workers* RecordedVersions::usual_if_of(const KnownFile& known) {
  return name_of(known) == usual_ ? usual() : nullptr;
}

bool RecordedVersions::is_unavailable(const KnownFile& known) const {
  return unavailable_.contains(name_of(known));
}

bool RecordedVersions::is_target(const Subject& seen) {
  return has_source_of_target(seen) && is_same_platform(seen, target_.subject());
}

bool RecordedVersions::has_source_of_target(const Subject& seen) {
  return is_same_source(seen, target_.subject()) ||
         std::ranges::any_of(aliases_, std::bind_front(is_same_source, std::cref(seen)));
}

}  // namespace dimfuzz::cli
