#include "store/summary_json.hpp"

#include <fstream>
#include <nlohmann/json.hpp>
#include <ranges>

#include "explain/groups.hpp"
#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"
#include "store/place_json.hpp"

namespace dimfuzz {

using Json = nlohmann::ordered_json;

NLOHMANN_JSON_SERIALIZE_ENUM(Grid::State, {{Grid::State::right, "right"},
                                           {Grid::State::wrong, "wrong"},
                                           {Grid::State::unspecified, "unspecified"},
                                           {Grid::State::padding, "padding"}})
NLOHMANN_JSON_SERIALIZE_ENUM(KnownCase::Status, {{KnownCase::Status::failing, "failing"},
                                                 {KnownCase::Status::fixed, "fixed"},
                                                 {KnownCase::Status::skipped, "skipped"},
                                                 {KnownCase::Status::changed, "changed"},
                                                 {KnownCase::Status::passing, "passing"}})
NLOHMANN_JSON_SERIALIZE_ENUM(BaseStatus, {{BaseStatus::regression, "regression"},
                                          {BaseStatus::changed, "changed"},
                                          {BaseStatus::old, "old"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Stream::Ending, {{Stream::Ending::none, "none"},
                                              {Stream::Ending::finished, "finished"},
                                              {Stream::Ending::interrupted, "interrupted"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SourceLine, file, line)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Cause, change, lines, suspects)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ChangeCoverage, run, not_run, other_files, unaimed)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Mode, backend, behavior_version)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Subject, target, version, torch_version, device, library,
                                                source_digest, commit, mode)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid::Cell, got, want, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Grid, dims, shape, cells)

// As text, since JSON has no NaN or inf.
static void to_json(Json& json, const Difference& difference) {
  json = Json::array({difference.at, fmt::format("{:.3g}", difference.size)});
}
static void from_json(const Json& json, Difference& difference) {
  difference = {json.at(0), std::strtod(json.at(1).get<std::string>().c_str(), nullptr)};
}
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE_WITH_DEFAULT(Breach, check, layers, calls_before, by_frame, by_layer,
                                                is_behind_old)

namespace {

namespace fs = std::filesystem;
using Skips = std::map<std::string, std::int64_t>;

constexpr std::string_view unshrunk_mark = "# unshrunk: ";

std::string text_of(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json counts_json(const Counts& counts) {
  return {{"steps", counts.steps},
          {"steps_checked", counts.steps_checked},
          {"elements", counts.elements},
          {"elements_unspecified", counts.elements_unspecified}};
}

Counts counts_from(const Json& json) {
  return {json.at("steps"), json.at("steps_checked"), json.at("elements"), json.at("elements_unspecified")};
}

Json totals_json(const Stream& stream) {
  Json json{
      {"engine", stream.engine}, {"seed", stream.seed}, {"seconds", stream.seconds}, {"cases", stream.cases}};
  json.update(counts_json(stream.tally));
  json["steps_skipped"] = stream.tally.skipped;
  if (!stream.old_failures.empty()) json["old_failures"] = stream.old_failures;
  Json& ops = json["ops"] = Json::object();
  for (const auto& [name, tally] : stream.tally.by_op) {
    Json& op = ops[name] = counts_json(tally);
    op["steps_skipped"] = tally.skipped;
    for (const auto& [feature, count] : std::views::zip(input_feature_names, tally.with_feature))
      op["checked_with"][feature] = count;
  }
  return json;
}

Json stream_json(const Stream& stream) {
  Json json{{"shard", stream.shard},     {"shards", stream.shards}, {"only_ops", stream.ops},
            {"batches", stream.batches}, {"ending", stream.ending}, {"gaps", stream.gaps}};
  json.update(totals_json(stream));
  return json;
}

Stream stream_from(const Json& json) {
  Stream stream{.seed = json.at("seed"),
                .shards = json.value("shards", 1),
                .shard = json.value("shard", 1),
                .engine = json.at("engine"),
                .ops = json.value("only_ops", std::vector<std::string>{}),
                .batches = json.value("batches", std::int64_t{0}),
                .seconds = json.at("seconds"),
                .cases = json.at("cases"),
                .tally{counts_from(json)}};
  stream.old_failures = json.value("old_failures", Skips{});
  stream.ending = json.value("ending", Stream::Ending::finished);
  stream.gaps = json.value("gaps", std::vector<std::string>{});
  stream.tally.skipped = json.at("steps_skipped");
  for (const auto& [name, op] : json.at("ops").items()) {
    OpTally& tally = stream.tally.by_op[name] = {counts_from(op), {}, op.value("steps_skipped", Skips{})};
    for (const auto& [feature, count] : std::views::zip(input_feature_names, tally.with_feature))
      count = op.value("checked_with", Json::object()).value(feature, std::int64_t{0});
  }
  return stream;
}

Json failure_json(const Failure& failure) {
  const Symptom& symptom = failure.symptom;
  Json json{{"op", symptom.op},         {"kind", name_of(symptom.kind)}, {"site", symptom.site},
            {"caller", symptom.caller}, {"step", failure.step},          {"detail", failure.detail}};
  if (symptom.is_in_model()) json["module"] = symptom.module;
  if (failure.breach) json["breach"] = *failure.breach;
  if (!failure.grid.cells.empty()) json["grid"] = failure.grid;
  if (failure.is_refusal) json["refusal"] = true;
  if (failure.error.is_rounding) json["rounding"] = true;
  // As text, since JSON has no NaN or inf.
  for (const auto& [place, got] : failure.error.gross)
    json["wrong_elements"].push_back({place, fmt::to_string(got)});
  return json;
}

/// Without what only the report shows.
Json brief_failure_json(Failure failure) {
  failure.grid = {};
  if (failure.breach) failure.breach->by_frame = failure.breach->by_layer = {};
  return failure_json(failure);
}

FailureKind kind_named(const std::string& name) {
  for (int number = 0; number <= std::to_underlying(FailureKind::missing); ++number) {
    if (name_of(FailureKind(number)) == name) return FailureKind(number);
  }
  throw BadInput(fmt::format("'{}' is no kind of finding", name));
}

ErrorSize error_from(const Json& json) {
  ErrorSize error{json.value("rounding", false)};
  for (const Json& element : json.value("wrong_elements", Json::array()))
    error.gross.emplace_back(element.at(0), std::strtod(element.at(1).get<std::string>().c_str(), nullptr));
  return error;
}

Failure failure_from(const Json& json) {
  return {.step = json.value("step", 0UZ),
          .symptom{json.at("op"), kind_named(json.at("kind")), json.value("site", ""),
                   json.value("caller", ""), json.value("module", "")},
          .detail = json.at("detail"),
          .grid = json.value("grid", Grid{}),
          .error = error_from(json),
          .is_refusal = json.value("refusal", false),
          .breach = json.contains("breach") ? std::optional(json.at("breach").get<Breach>()) : std::nullopt};
}

Json finding_json(const Finding& finding) {
  Json json{{"signature", finding.signature()}, {"needs", Json::array()}, {"evidence", Json::object()}};
  for (const auto& [name, evidence] : finding.needs) {
    json["needs"].push_back(name);
    json["evidence"][name] = evidence;
  }
  json.update({{"shrink_seconds", finding.shrink_seconds}, {"flaky", finding.is_flaky}});
  json.update({{"severity", severity_of(finding)},
               {"where", finding.where},
               {"where_evidence", finding.where_evidence},
               {"cause", finding.cause}});
  if (finding.is_cut_short) json["cut_short"] = true;
  if (finding.status) json["status"] = *finding.status;
  if (finding.differs_from_recorded) json["differs_from_recorded"] = true;
  if (finding.is_shared_with_eager) json["shared_with_eager"] = true;
  json.update(failure_json(finding.failure));
  return json;
}

Finding finding_from(const Json& json, Case program) {
  Finding finding{.program = std::move(program),
                  .failure = failure_from(json),
                  .is_flaky = json.at("flaky"),
                  .shrink_seconds = json.at("shrink_seconds"),
                  .stored_signature = json.at("signature").get<std::string>(),
                  .differs_from_recorded = json.value("differs_from_recorded", false),
                  .where = json.value("where", std::vector<Place>{}),
                  .where_evidence = json.value("where_evidence", ""),
                  .cause = json.value("cause", Cause{}),
                  .is_cut_short = json.value("cut_short", false),
                  .is_shared_with_eager = json.value("shared_with_eager", false)};
  for (const std::string name : json.at("needs"))
    finding.needs.emplace_back(name, json.value("evidence", Json::object()).value(name, ""));
  return finding;
}

Json stored_json(const StoredFinding& finding, const std::string& group, const fs::path& folder) {
  Json json{{"id", finding.id},
            {"group", group},
            {"case", finding.file.lexically_relative(folder).generic_string()},
            {"first_seen_seconds", finding.first_seen_seconds},
            {"known", finding.is_known}};
  json.update(finding_json(finding));
  return json;
}

StoredFinding stored_from(const Json& json, const fs::path& folder) {
  // The name alone, so that a folder from elsewhere cannot point outside itself.
  const fs::path file = folder / "findings" / fs::path(json.at("case")).filename();
  StoredFinding stored{finding_from(json, {}), file.stem(), file, json.at("first_seen_seconds"),
                       json.value("known", false)};
  if (json.contains("status")) stored.status = json.at("status").get<BaseStatus>();
  try {
    stored.program = parse_file(file);
  } catch (const BadInput& error) {
    stored.loss = error.what();
  }
  return stored;
}

Json known_case_json(const KnownCase& known_case) {
  Json json{{"file", known_case.file},     {"status", known_case.status},
            {"title", known_case.title},   {"link", known_case.link},
            {"reason", known_case.reason}, {"text", print(known_case.program)},
            {"note", known_case.note},     {"recorded", known_case.is_recorded}};
  if (known_case.finding) json.update(finding_json(*known_case.finding));
  return json;
}

KnownCase known_case_from(const Json& json) {
  KnownCase known_case{json.at("file"),
                       json.at("title"),
                       json.at("link"),
                       json.at("reason"),
                       parse(json.at("text").get<std::string>()),
                       json.at("status"),
                       std::nullopt,
                       json.value("note", ""),
                       json.value("recorded", false)};
  if (json.contains("signature")) known_case.finding = finding_from(json, known_case.program);
  return known_case;
}

}  // namespace

std::string summary_text(const Summary& summary, const fs::path& folder) {
  const Subject& subject = summary.subject;
  Json json{{"format", folder_format},
            {"target", subject.target},
            {"target_version", subject.version},
            {"target_library", subject.library},
            {"target_source_digest", subject.source_digest},
            {"target_commit", subject.commit},
            {"target_has_edits", subject.has_uncommitted_edits},
            {"torch_version", subject.torch_version},
            {"dimfuzz_version", dimfuzz_version()},
            {"device", subject.device},
            {"mode", subject.mode},
            {"missing_shards", summary.missing_shards()}};
  if (!summary.empty_folders.empty()) json["empty_folders"] = summary.empty_folders;
  if (summary.base) json.update({{"base", *summary.base}, {"change", summary.change}});
  json.update(totals_json(summary.total()));
  for (const char* list : {"findings", "known", "streams"}) json[list] = Json::array();
  std::map<std::string, std::string> leaders;
  for (const Group& group : groups_of(summary.findings)) {
    for (const StoredFinding* member : group) leaders[member->id] = group.front()->id;
  }
  for (const StoredFinding& finding : summary.findings)
    json["findings"].push_back(stored_json(finding, leaders.at(finding.id), folder));
  for (const KnownCase& known_case : summary.known) json["known"].push_back(known_case_json(known_case));
  for (const Stream& stream : summary.streams) json["streams"].push_back(stream_json(stream));
  return text_of(json, 1) + '\n';
}

Summary read_summary(const fs::path& folder) try {
  std::ifstream file(folder / "summary.json");
  if (!file) throw BadInput(fmt::format("{} is no output folder: it has no summary.json", folder.string()));
  const Json json = Json::parse(file);
  if (json.at("format") != folder_format) {
    throw BadInput(fmt::format("{} has format {}, and this dimfuzz reads format {}", folder.string(),
                               json.at("format").dump(), folder_format));
  }
  Summary summary{{json.at("target"), json.at("target_version"), json.value("torch_version", ""),
                   json.value("device", "cpu"), json.value("target_library", ""),
                   json.value("target_source_digest", ""), json.value("target_commit", ""),
                   json.value("target_has_edits", false), json.value("mode", Mode())}};
  if (json.contains("base")) {
    summary.base = json.at("base").get<Subject>();
    summary.change = json.at("change");
  }
  summary.empty_folders = json.value("empty_folders", std::set<std::string>{});
  // Without `streams`, the totals are those of one.
  for (const Json& stream : json.value("streams", Json::array({json})))
    summary.streams.push_back(stream_from(stream));
  for (const Json& finding : json.at("findings")) summary.findings.push_back(stored_from(finding, folder));
  for (const Json& known_case : json.value("known", Json::array()))
    summary.known.push_back(known_case_from(known_case));
  return summary;
} catch (const Json::exception& error) {
  throw BadInput(fmt::format("{} is damaged: {}", (folder / "summary.json").string(), error.what()));
}

std::string print(const FailureRecord& record) {
  Json json = brief_failure_json(record.failure);
  if (record.signature) json["signature"] = *record.signature;
  for (const Need& need : record.needs) json["needs"][need.name] = need.evidence;
  if (record.is_accepted_regression) json["regression"] = true;
  json["on"] = record.subject;
  return text_of(json, -1);
}

FailureRecord read_record(const std::string& text) try {
  const Json json = Json::parse(text);
  FailureRecord record{json.at("on"), failure_from(json)};
  if (json.contains("signature")) record.signature = json.at("signature").get<std::string>();
  for (const auto& [name, evidence] : json.value("needs", std::map<std::string, std::string>{}))
    record.needs.emplace_back(name, evidence);
  record.is_accepted_regression = json.value("regression", false);
  return record;
} catch (const Json::exception& error) {
  throw BadInput(error.what());
}

std::string print(const Unshrunk& unshrunk) {
  Json json = brief_failure_json(unshrunk.failure);
  json.update({{"setup", unshrunk.setup}, {"seconds", unshrunk.seconds}});
  return fmt::format("{}{}\n{}", unshrunk_mark, text_of(json, -1), print(unshrunk.program));
}

Unshrunk read_unshrunk(const fs::path& file) try {
  Json json;
  std::ifstream(file).ignore(unshrunk_mark.size()) >> json;
  Unshrunk unshrunk{parse_file(file), failure_from(json), json.at("setup"), json.at("seconds")};
  if (unshrunk.failure.step >= unshrunk.program.steps.size())
    throw BadInput(file.string() + " is damaged: it lacks the step that failed");
  return unshrunk;
} catch (const Json::exception& error) {
  throw BadInput(fmt::format("{} is damaged: {}", file.string(), error.what()));
}

}  // namespace dimfuzz
