#include "cli/known_folder.hpp"

#include <algorithm>
#include <ranges>
#include <regex>

#include "lang/error.hpp"
#include "store/store.hpp"
#include "targets/installation.hpp"

namespace dimfuzz::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* record_key = "dimfuzz record";

/// Undoes `describe`. The command of an `exec:` target has spaces of its own, so it gives no version.
std::optional<Subject> subject_in(const std::string& seen_on) {
  static const std::regex form(R"((returnn|torch-nested|impl)[ @]+([^\s,]+)(?: on (\w+))?)"
                               R"((?: with (\w+))?(?: at behavior version (\d{1,9}))?(?:, commit \w+)?)");
  std::smatch parts;
  if (seen_on.starts_with("exec:")) return Subject{seen_on};
  if (!std::regex_match(seen_on, parts, form)) return std::nullopt;
  return Subject{.target = parts[1],
                 .version = parts[2],
                 .device = parts[3].matched ? parts[3].str() : "cpu",
                 .mode{parts[4], parts[5].matched ? std::stoi(parts[5]) : 0}};
}

KnownFile read_case(const fs::path& file) {
  Notes notes = notes_of(file);
  notes.emplace("title", file.stem());
  CaseFile parsed(file);
  KnownFile known{{file, notes["title"], notes["link"], notes["reason"], std::move(parsed.program)},
                  parsed.unmet,
                  subject_in(notes["seen on"])};
  if (!notes.contains(record_key)) return known;
  try {
    known.record = read_record(notes[record_key]);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("{}: the '# {}:' comment is damaged; delete that line ({})", file.string(),
                               record_key, error.what()));
  }
  known.seen_on = known.record->subject;
  return known;
}

/// Another back end has those of eager PyTorch, and its own.
std::vector<fs::path> shipped_folders(const TargetOptions& target) {
  const fs::path eager = known_folder() / kind_of(target.name);
  if (!is_directory(eager)) throw BadInput("known findings come only for returnn and torch-nested");
  const Backend* backend = backend_of(target.mode, kind_of(target.name));
  if (backend == nullptr) return {eager};
  const fs::path own = fs::path(eager) += fmt::format("-{}", backend->name);
  return is_directory(own) ? std::vector{eager, own} : std::vector{eager};
}

}  // namespace

std::vector<KnownFile> read_known(const fs::path& given, const TargetOptions& target) {
  std::vector<KnownFile> cases;
  for (const fs::path& folder : given == shipped_known ? shipped_folders(target) : std::vector{given}) {
    for (const fs::path& file : case_files(folder)) cases.push_back(read_case(file));
  }
  return cases;
}

std::vector<KnownFile> take_eager_cases(std::vector<KnownFile>& cases) {
  const auto stays = [](const KnownFile& known) {
    return !known.record || !known.record->signature || !known.record->subject.mode.backend.empty();
  };
  const auto eager = std::ranges::stable_partition(cases, stays);
  std::vector<KnownFile> taken(std::from_range, eager | std::views::as_rvalue);
  cases.erase(eager.begin(), eager.end());
  return taken;
}

std::string record_comments(const FailureRecord& record) {
  FailureRecord portable = record;
  portable.subject.target = kind_of(record.subject.target);  // a checkout's path differs between machines
  // These are not compared by their detail, which can hold paths too.
  Failure& failure = portable.failure;
  if (failure.symptom.kind == FailureKind::raised) failure.detail = failure.symptom.site;
  if (failure.symptom.kind == FailureKind::crashed || failure.symptom.kind == FailureKind::timeout)
    failure.detail = failure.detail.substr(0, failure.detail.find('\n'));
  return seen_on(record.subject) + comment(fmt::format("{}: {}", record_key, print(portable)));
}

void write_record(const fs::path& file, const FailureRecord& record) {
  std::string comments;
  std::string rest;
  for (std::string line : lines_in(file)) {
    const std::optional<Note> note = note_in(line);
    if (note && (note->first == "seen on" || note->first == record_key)) continue;
    // A byte order mark would no longer be first.
    if (comments.empty() && rest.empty() && line.starts_with("\uFEFF")) line.erase(0, 3);
    (rest.empty() && line.starts_with('#') ? comments : rest) += line + '\n';
  }
  write_whole(file, comments + record_comments(record) + rest);
}

}  // namespace dimfuzz::cli
