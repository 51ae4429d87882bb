#include "store/store.hpp"

#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <ranges>
#include <regex>

#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_id_length = 120;

/// The text breaks ties, so that the outcome does not depend on which job or shard came first.
bool is_better(const Finding& a, const Finding& b) {
  // Two bugs can share a signature, and the one that matters less must not hide the other.
  const auto doubts = [](const Finding& finding) {
    return std::tuple(!finding.differs_from_recorded, finding.program.steps.empty(), finding.is_flaky,
                      finding.is_shared_with_eager, finding.failure.error.is_rounding, finding.is_cut_short,
                      finding.is_minor());
  };
  if (doubts(a) != doubts(b)) return doubts(a) < doubts(b);
  if (a.program == b.program) return false;
  const std::optional<ValidCase> first = refit(a.program);
  const std::optional<ValidCase> second = refit(b.program);
  if (!first || !second) return false;
  return is_simpler(*first, *second) || (!is_simpler(*second, *first) && print(a.program) < print(b.program));
}

/// A status holds for one pair of sources and interpreters, and two checkouts can have one version.
std::string describe(const Subject& subject, const std::optional<Subject>& base) {
  if (!base) return describe(subject);
  const auto in_full = [](const Subject& side) {
    return fmt::format("{}{}{}", describe(side),
                       side.source_digest.empty() ? "" : ", source " + side.source_digest,
                       side.torch_version.empty() ? "" : ", PyTorch " + side.torch_version);
  };
  return fmt::format("({}) against ({})", in_full(subject), in_full(*base));
}

void require_same_run(const fs::path& folder, const std::string& theirs, const std::string& ours) {
  if (theirs == ours) return;
  throw BadInput(
      fmt::format("{} is a run on {}, and cannot be merged with one on {}", folder.string(), theirs, ours));
}

bool are_alike(const Finding& a, const Finding& b) {
  return a.status == b.status && a.signature() == b.signature();
}

/// Whether a finding that was stored as new is one that the known case stands for.
bool is_accepted_as(const Finding& finding, const KnownCase& known_case) {
  if (known_case.status != KnownCase::Status::failing || !known_case.finding) return false;
  if (finding.program == known_case.program) return true;
  if (finding.status || finding.differs_from_recorded) return false;
  return (finding.failure.error.is_rounding || !known_case.finding->failure.error.is_rounding) &&
         finding.signature() == known_case.finding->signature();
}

/// Of what shards say of a known case, the first of these counts. One on which it fails shows that it is not
/// fixed.
auto precedence(KnownCase::Status status) {
  using enum KnownCase::Status;
  static constexpr std::array order{changed, failing, passing, fixed, skipped};
  return std::ranges::find(order, status);
}

auto progress_of(const Stream& stream) {
  return std::pair(stream.cases, stream.ending == Stream::Ending::finished);
}

std::string title_of(const Finding& finding) {
  return comment(finding.signature() + (finding.is_flaky ? " (flaky)" : ""));
}

}  // namespace

Store::Store(fs::path folder) : folder_(std::move(folder)) {
  std::error_code error;
  for (const char* part : {"findings", "unshrunk"}) fs::create_directories(folder_ / part, error);
  if (!error) lock_.reset(std::fopen((folder_ / ".lock").c_str(), "we"));
  if (!error && !lock_) error.assign(errno, std::generic_category());
  if (error) throw BadInput(fmt::format("cannot use the folder {}: {}", folder_.string(), error.message()));
  if (flock(fileno(lock_.get()), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw BadInput(fmt::format("another run is using the folder {}", folder_.string()));
  if (fs::exists(folder_ / "summary.json")) summary_ = read_summary(folder_);
}

void Store::set_subject(const Subject& subject, const std::optional<Subject>& base) {
  const std::string before = describe(summary_.subject, summary_.base);
  if (describe(subject, base) != before && !summary_.subject.target.empty()) {
    if (size() > 0 || !fs::is_empty(folder_ / "unshrunk")) {
      throw BadInput(fmt::format("the folder {} has findings on {}, so it cannot take those on {}",
                                 folder_.string(), before, describe(subject, base)));
    }
    summary_.streams.clear();
    summary_.change = {};
  }
  summary_.subject = subject;
  summary_.base = base;
}

void Store::add_change(const ChangeCoverage& change) {
  const ChangeCoverage before = std::exchange(summary_.change, change);
  summary_.change.mark_run(before.run);
  if (!summary_.change.run.empty()) summary_.change.unaimed.clear();
}

void Store::set_stream(const Stream& stream) {
  std::erase_if(summary_.streams, [&](const Stream& other) { return other.key() == stream.key(); });
  summary_.streams.push_back(stream);
  std::ranges::sort(summary_.streams, {}, &Stream::key);
}

void Store::set_known(std::vector<KnownCase> known) {
  for (StoredFinding& finding : summary_.findings)
    finding.is_known = std::ranges::any_of(known, std::bind_front(is_accepted_as, std::cref(finding)));
  summary_.known = std::move(known);
  std::ranges::sort(summary_.known, {}, &KnownCase::file);
}

const StoredFinding* Store::add(const Finding& finding, double seen_seconds) {
  const bool is_new = find(finding) == nullptr;
  if (!place(finding, seen_seconds)) return nullptr;
  rank();
  // There are hundreds of old ones, and losing some to a kill changes no verdict.
  if (finding.status != BaseStatus::old) save();
  return is_new ? find(finding) : nullptr;
}

bool Store::would_take(const Finding& finding) const {
  const StoredFinding* old = find(finding);
  return old == nullptr || is_better(finding, *old);
}

bool Store::place(const Finding& finding, double seen_seconds, const std::string& loss) {
  const std::string signature = finding.signature();
  auto old = std::ranges::find_if(summary_.findings, std::bind_front(are_alike, std::cref(finding)));
  const bool is_new = old == summary_.findings.end();
  if (!is_new) old->first_seen_seconds = std::min(old->first_seen_seconds, seen_seconds);
  if (!is_new && !is_better(finding, *old)) return false;

  const std::string id = is_new ? new_id(finding) : old->id;
  StoredFinding stored{finding, id, folder_ / "findings" / (id + ".case"),
                       is_new ? seen_seconds : old->first_seen_seconds};
  const std::string text = title_of(finding) + seen_on(summary_.subject) + print(finding.program);
  if (loss.empty()) write_whole(stored.file, text);
  stored.loss = loss;
  if (loss.empty()) stored.program = parse(text);  // for the line numbers
  stored.stored_signature = signature;
  (is_new ? summary_.findings.emplace_back() : *old) = std::move(stored);
  return true;
}

void Store::merge(const fs::path& other) {
  const Summary theirs = read_summary(other);
  if (!summary_.subject.target.empty()) require_mergeable(other, theirs, summary_);
  set_subject(theirs.subject, theirs.base);
  add_change(theirs.change);
  summary_.empty_folders.erase(fs::weakly_canonical(other));
  summary_.empty_folders.insert_range(theirs.empty_folders);
  for (const Stream& stream : theirs.streams) {
    const auto ours = std::ranges::find(summary_.streams, stream.key(), &Stream::key);
    if (ours == summary_.streams.end() || progress_of(*ours) < progress_of(stream)) set_stream(stream);
  }
  for (const StoredFinding& finding : theirs.findings)
    place(finding, finding.first_seen_seconds, finding.loss);
  for (const auto& [name, unshrunk] : unshrunk_in(other)) keep_unshrunk(name, unshrunk);

  std::vector<KnownCase> known = summary_.known;
  for (const KnownCase& known_case : theirs.known) {
    const auto ours = std::ranges::find(known, known_case.file, &KnownCase::file);
    if (ours == known.end()) {
      known.push_back(known_case);
    } else if (precedence(known_case.status) < precedence(ours->status)) {
      *ours = known_case;
    }
  }
  set_known(std::move(known));
  rank();
  save();
}

void Store::note_empty(const fs::path& other) { summary_.empty_folders.insert(fs::weakly_canonical(other)); }

void Store::save() const { write_whole(folder_ / "summary.json", summary_text(summary_, folder_)); }

void Store::keep_unshrunk(const std::string& name, const Unshrunk& unshrunk) const {
  write_whole(folder_ / "unshrunk" / (name + ".case"), print(unshrunk));
}

void Store::forget_unshrunk(const std::string& name) const {
  fs::remove(folder_ / "unshrunk" / (name + ".case"));
}

const StoredFinding* Store::find(const Finding& like) const {
  const auto found = std::ranges::find_if(summary_.findings, std::bind_front(are_alike, std::cref(like)));
  return found == summary_.findings.end() ? nullptr : &*found;
}

std::string Store::new_id(const Finding& finding) const {
  static const std::regex separators(R"((?: in |\W)+)");
  const BaseStatus status = finding.status.value_or(BaseStatus::regression);
  const std::string words = status == BaseStatus::regression
                                ? finding.signature()
                                : fmt::format("{} {}", name_of(status), finding.signature());
  std::string stem = std::regex_replace(words, separators, "-").substr(0, max_id_length);
  if (stem.ends_with('-')) stem.pop_back();
  std::string id = stem;
  for (int number = 2; std::ranges::contains(summary_.findings, id, &StoredFinding::id); ++number) {
    id = fmt::format("{}-{}", stem, number);
  }
  return id;
}

void Store::rank() {
  std::ranges::sort(summary_.findings, {}, [](const Finding& finding) {
    return std::tuple(finding.status, finding.rank(), finding.calls_before(), finding.signature());
  });
}

void require_mergeable(const fs::path& folder, const Subject& theirs, const Subject& ours) {
  require_same_run(folder, describe(theirs), describe(ours));
}

void require_mergeable(const fs::path& folder, const Summary& theirs, const Summary& ours) {
  require_same_run(folder, describe(theirs.subject, theirs.base), describe(ours.subject, ours.base));
}

std::map<std::string, Unshrunk> unshrunk_in(const fs::path& folder) {
  std::map<std::string, Unshrunk> all;
  std::error_code has_none;
  for (const fs::path& file : fs::directory_iterator(folder / "unshrunk", has_none)) {
    if (file.extension() == ".case" && !file.filename().string().starts_with('.'))
      all.emplace(file.stem(), read_unshrunk(file));
  }
  return all;
}

std::string print(const Finding& finding) { return title_of(finding) + print(finding.program); }

std::string comment(std::string text) {
  std::ranges::replace_if(text, [](char c) { return c == '\n' || c == '\r'; }, ' ');
  return fmt::format("# {}\n", text);
}

std::string describe(const Subject& subject) {
  return fmt::format("{} {}{}{}", subject.target.substr(0, subject.target.find('@')), subject.version,
                     subject.device == Subject().device ? "" : " on " + subject.device,
                     describe(subject.mode));
}

std::string seen_on(const Subject& subject) {
  // A checkout's own version says little.
  return comment("seen on: " + describe(subject) +
                 (subject.commit.empty() ? "" : ", commit " + subject.commit));
}

void write_whole(const fs::path& file, std::string_view text) {
  const fs::path partial = fs::path(file) += fmt::format(".{}.partial", getpid());
  std::ofstream stream(partial, std::ios::binary);
  stream << text;
  stream.close();
  std::error_code error(stream ? 0 : errno, std::generic_category());
  if (!error) fs::rename(partial, file, error);
  if (!error) return;
  const std::string cause = error.message();
  const bool is_full = error.value() == ENOSPC || error.value() == EDQUOT;
  fs::remove(partial, error);
  throw BadInput(fmt::format("cannot write {}: {}{}", file.string(), cause,
                             is_full ? "; make room, or write elsewhere, and run the command again" : ""));
}

}  // namespace dimfuzz
