#include "locate/locator.hpp"

#include <algorithm>
#include <ranges>

#include "locate/changes.hpp"
#include "locate/stack.hpp"
#include "locate/suspects.hpp"

namespace dimfuzz {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t most_suspect_functions = 5;

Place as_imported(Place place, const Capabilities& target) {
  place.file = (fs::path(target.source_folder) / place.file).lexically_relative(import_root(target));
  return place;
}

bool has_died(const Failure& failure) {
  return failure.symptom.kind == FailureKind::crashed || failure.symptom.kind == FailureKind::timeout;
}

/// Innermost first.
std::vector<Place> stack_of(const Failure& failure, const Capabilities& target) {
  return has_died(failure) ? stack_in(failure.detail, target.source_folder) : failure.traceback;
}

/// The best line of each function. A closure counts as the function around it.
std::vector<Place> by_function(const std::vector<Place>& ranked) {
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<Place> places;
  for (const Place& place : ranked) {
    const std::string outermost = place.function.substr(0, place.function.find(".<"));
    if (places.size() < most_suspect_functions && seen.emplace(place.file, outermost).second)
      places.push_back(place);
  }
  return places;
}

std::string evidence_for(UndoEffect effect) {
  if (effect == UndoEffect::passes) return "passes when this change is undone";
  return effect == UndoEffect::fails_otherwise ? "fails in another way when this change is undone"
                                               : "the case runs this changed line";
}

/// What the findings of one group share. Of changes that are needed together, all must name the same one.
/// Those that could not be undone prove little, so there it takes the same ones all.
std::string key_of(const std::vector<ChangeTrial>& trials) {
  const UndoEffect best = trials.front().effect;
  std::set<SourceLine> starts;
  for (const ChangeTrial& trial : trials) {
    if (trial.effect == best && (starts.empty() || best != UndoEffect::fails_otherwise))
      starts.insert(trial.start);
  }
  std::string key;
  for (const auto& [file, line] : starts | std::views::take(best == UndoEffect::passes ? 1 : starts.size()))
    key += fmt::format("{}{}:{}", key.empty() ? "" : " ", file, line);
  return key;
}

void put_first(const std::vector<ChangeTrial>& trials, Finding& finding, const Capabilities& target) {
  const UndoEffect best = trials.front().effect;
  std::vector<Place> places;
  for (const ChangeTrial& trial : trials | std::views::take(most_suspect_functions)) {
    if (best != UndoEffect::passes || trial.effect != UndoEffect::unknown)
      places.push_back(as_imported(trial.place, target));
  }
  std::erase_if(finding.where, [&](const Place& place) { return std::ranges::contains(places, place); });
  finding.where.insert_range(finding.where.begin(), places);
  finding.where_evidence = evidence_for(best);
  finding.cause.change = key_of(trials);
}

}  // namespace

std::expected<Change, std::string> Locator::compare_sources(const Capabilities& target,
                                                            const Capabilities& base,
                                                            const std::optional<fs::path>& python) try {
  if (!target.models.empty()) return std::unexpected("the target is a model");
  if (target.source_folder.empty() || base.source_folder.empty())
    return std::unexpected("the target and the base do not both have Python source");
  if (target.library != base.library) return std::unexpected("the base is another library");
  Change change = change_between(base.source_folder, target.source_folder, python);
  base_folder_ = base.source_folder;
  changed_ = change.lines;
  return change;
} catch (const TargetError& error) {
  return std::unexpected(fmt::format("the sources could not be compared: {}", error.what()));
}

const Background& Locator::background_in(const std::string& setup, Target& target) {
  const std::scoped_lock lock(mutex_);
  if (!backgrounds_.contains(setup)) backgrounds_.emplace(setup, sample_background(target));
  return backgrounds_.at(setup);
}

std::vector<Place> Locator::study_lines(Finding& finding, Target& target, bool is_silent) {
  Spectrum spectrum = own_spectrum(target, finding);
  if (spectrum.functions.empty() || (!is_silent && !is_for_groups_)) return rank_lines(spectrum, {});
  if (is_silent) add_neighbours(spectrum, target, finding);
  const Background& background = background_in(setup_of(finding, target.capabilities()), target);
  std::vector<Place> ranked = rank_lines(spectrum, background);
  finding.cause = cause_of(spectrum, background);
  if (!is_silent) return ranked;
  const std::vector<Place> readable = by_function(
      {std::from_range,
       ranked | std::views::filter([&](const Place& place) { return is_worth_reading(place, background); })});
  if (readable.empty()) return ranked;
  for (const Place& place : readable) finding.where.push_back(as_imported(place, target.capabilities()));
  finding.where_evidence = evidence_for(readable.front(), spectrum);
  return ranked;
}

void Locator::locate(Finding& finding, Target& target) try {
  const Capabilities& capabilities = target.capabilities();
  const Failure& failure = finding.failure;
  locate_by_stack(finding, capabilities);
  if (failure.symptom.is_in_model()) return;
  // The library has no part in a lacking op, or in an `expect` that the reference does not meet either.
  if (!capabilities.can_inspect || failure.symptom.kind == FailureKind::missing ||
      failure.symptom.site == expect_site)
    return;
  const bool is_new =
      finding.status.value_or(BaseStatus::old) != BaseStatus::old || finding.differs_from_recorded;
  const bool may_be_a_change = is_new && !changed_.empty();
  // That includes an exception from native code, which has no frame in the library.
  const bool is_silent = finding.where.empty();
  if (!is_silent && !may_be_a_change && !is_for_groups_) return;

  target.set_up(setup_of(finding, capabilities));
  std::vector<Place> suspects =
      has_died(failure) ? stack_of(failure, capabilities) : study_lines(finding, target, is_silent);
  if (!may_be_a_change) return;
  if (!has_died(failure)) {
    // A function whose result the library has cached runs only in a fresh process.
    target.restart();
    suspects.append_range(rank_lines(own_spectrum(target, finding), {}));
  }
  const std::vector<ChangeTrial> trials = try_changes(target, finding, suspects, changed_, base_folder_);
  if (!trials.empty()) put_first(trials, finding, capabilities);
} catch (const TargetError& error) {
  fmt::println(stderr, "dimfuzz: warning: cannot tell where '{}' points to: {}", finding.signature(),
               error.what());
}

void locate_by_stack(Finding& finding, const Capabilities& target) {
  const Failure& failure = finding.failure;
  if (failure.breach) {
    finding.where = failure.breach->layers;
    finding.where_evidence = failure.breach->is_behind_old ? "newly goes wrong" : "first goes wrong";
    return;
  }
  // A model's code may be in any package, so its worker has named the files already.
  const bool is_named = failure.symptom.is_in_model() && !has_died(failure);
  finding.where.clear();
  for (const Place& frame : stack_of(failure, target))
    finding.where.push_back(is_named ? frame : as_imported(frame, target));
  if (finding.where.empty()) return;
  finding.where.front().module = failure.symptom.module;
  const bool hangs = failure.symptom.kind == FailureKind::timeout;
  finding.where_evidence = hangs ? "hangs here" : has_died(failure) ? "crashes here" : "raised here";
}

fs::path import_root(const Capabilities& target) {
  fs::path folder = target.source_folder;
  std::error_code unreadable;
  const auto has = [&](const char* name) { return fs::exists(folder / name, unreadable); };
  // The top of a project may have an `__init__.py` too, as that of RETURNN does.
  while (folder.has_relative_path() && has("__init__.py") && !has(".git") && !has("setup.py"))
    folder = folder.parent_path();
  return folder;
}

}  // namespace dimfuzz
