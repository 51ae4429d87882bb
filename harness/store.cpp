#include "harness/store.hpp"

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>
#include <regex>

#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::size_t max_id_length = 120;

/// The text breaks ties, so that the outcome does not depend on which job came first.
bool is_better(const Finding& a, const Finding& b) {
  if (a.is_flaky != b.is_flaky) return b.is_flaky;
  const std::optional<ValidCase> first = refit(a.program);
  const std::optional<ValidCase> second = refit(b.program);
  if (!first || !second) return false;
  return is_simpler(*first, *second) || (!is_simpler(*second, *first) && print(a.program) < print(b.program));
}

Json fields_of(const Counts& counts) {
  return {{"steps", counts.steps},
          {"steps_checked", counts.steps_checked},
          {"elements", counts.elements},
          {"elements_unspecified", counts.elements_unspecified}};
}

}  // namespace

Store::Store(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  fs::create_directories(folder_ / "findings", error);
  if (error) throw BadInput(fmt::format("cannot use the folder {}: {}", folder_.string(), error.message()));
}

const StoredFinding* Store::add(const Finding& finding, double seen_seconds) {
  const std::string signature = finding.signature();
  const bool is_new = !by_signature_.contains(signature);
  if (is_new) {
    const std::string id = new_id(signature);
    by_signature_[signature] = {finding, id, folder_ / "findings" / (id + ".case"), seen_seconds};
  }
  StoredFinding& stored = by_signature_.at(signature);
  stored.first_seen_seconds = std::min(stored.first_seen_seconds, seen_seconds);
  if (is_new || is_better(finding, stored)) {
    const std::string text = print(finding);
    write_whole(stored.file, text);
    static_cast<Finding&>(stored) = finding;
    stored.program = parse(text);  // for the line numbers
  }
  return is_new ? &stored : nullptr;
}

std::string Store::new_id(const std::string& signature) const {
  static const std::regex separators(R"((?: in |\W)+)");
  std::string stem = std::regex_replace(signature, separators, "-").substr(0, max_id_length);
  if (stem.ends_with('-')) stem.pop_back();
  std::string id = stem;
  const auto stored = by_signature_ | std::views::values;
  for (int number = 2; std::ranges::contains(stored, id, &StoredFinding::id); ++number) {
    id = fmt::format("{}-{}", stem, number);
  }
  return id;
}

std::vector<StoredFinding> Store::ranked() const {
  auto findings = by_signature_ | std::views::values | std::ranges::to<std::vector>();
  std::ranges::stable_sort(findings, {}, [](const Finding& finding) {
    const FailureKind kind = finding.failure.symptom.kind;
    return std::tuple(kind == FailureKind::accepted_invalid, finding.is_minor(), kind);
  });
  return findings;
}

void Store::write(const Summary& summary) const {
  Json findings = Json::array();
  for (const StoredFinding& finding : ranked()) {
    findings.push_back(
        {{"id", finding.id},
         {"op", finding.failure.symptom.op},
         {"kind", name_of(finding.failure.symptom.kind)},
         {"signature", finding.signature()},
         {"needs", finding.needs | std::views::transform(&Need::name) | std::ranges::to<std::vector>()},
         {"first_seen_seconds", finding.first_seen_seconds},
         {"shrink_seconds", finding.shrink_seconds},
         {"case", finding.file.lexically_relative(folder_).generic_string()},
         {"flaky", finding.is_flaky},
         {"detail", finding.failure.detail}});
  }
  Json json{{"format", folder_format},
            {"target", summary.target},
            {"target_version", summary.capabilities.version},
            {"engine", summary.engine},
            {"seed", summary.seed},
            {"seconds", summary.seconds},
            {"cases", summary.cases}};
  json.update(fields_of(summary.tally));
  json["steps_skipped"] = summary.tally.skipped;
  Json& ops = json["ops"] = Json::object();
  for (const auto& [op, counts] : summary.tally.by_op) ops[op] = fields_of(counts);
  json["findings"] = std::move(findings);
  write_whole(folder_ / "summary.json", json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n');
}

std::string print(const Finding& finding) {
  std::string title = finding.signature() + (finding.is_flaky ? " (flaky)" : "");
  std::ranges::replace_if(title, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return fmt::format("# {}\n{}", title, print(finding.program));
}

void write_whole(const fs::path& file, std::string_view text) {
  const fs::path partial = fs::path(file) += ".partial";
  std::ofstream stream(partial, std::ios::binary);
  stream << text;
  stream.close();
  std::error_code error(stream ? 0 : errno, std::generic_category());
  if (!error) fs::rename(partial, file, error);
  if (error) throw BadInput(fmt::format("cannot write {}: {}", file.string(), error.message()));
}

}  // namespace dimfuzz
