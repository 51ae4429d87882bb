#include "report/html.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <inja/inja.hpp>
#include <ranges>

#include "explain/model.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "report/shortfalls.hpp"
#include "report/text.hpp"
#include "targets/open.hpp"

namespace dimfuzz {
namespace {

using nlohmann::json;

constexpr std::string_view page =
#include "page.inc"
    ;

/// The last dim runs across, and all others down.
json grid_view(const Grid& grid) {
  const bool is_whole =
      std::ranges::fold_left(grid.shape, 1.0, std::multiplies()) == static_cast<double>(grid.cells.size());
  if (grid.cells.empty() || !is_whole) return nullptr;
  const std::int64_t width = grid.shape.empty() ? 1 : grid.shape.back();
  json view{{"columns", json::array()}, {"rows", json::array()}};
  for (std::int64_t column = 0; column < width; ++column)
    view["columns"].push_back(grid.dims.empty() ? "" : fmt::format("{}={}", grid.dims.back(), column));
  for (const auto& [number, cells] : grid.cells | std::views::chunk(width) | std::views::enumerate) {
    std::vector<std::string> place;
    std::int64_t rest = number;
    for (std::int64_t axis = std::ssize(grid.shape) - 2; axis >= 0; rest /= grid.shape[axis--])
      place.insert(place.begin(), fmt::format("{}={}", grid.dims.at(axis), rest % grid.shape[axis]));
    json row{{"label", fmt::to_string(fmt::join(place, ", "))}};
    for (const auto& [got, want, state] : cells) {
      const char* style = std::array{"right", "wrong", "open", "padding"}[std::to_underlying(state)];
      row["cells"].push_back({{"got", got}, {"want", want}, {"style", style}});
    }
    view["rows"].push_back(std::move(row));
  }
  return view;
}

json bars_view(const char* caption, const std::vector<Difference>& differences, const std::string& marked) {
  double largest = std::numeric_limits<double>::min();
  for (const auto& [at, size] : differences)
    largest = std::isfinite(size) ? std::max(largest, size) : largest;
  json view{{"caption", caption}, {"rows", json::array()}};
  for (const auto& [at, size] : differences) {
    view["rows"].push_back({{"at", at},
                            {"size", fmt::format("{:.2g}", size)},
                            {"percent", std::isfinite(size) ? std::lround(100 * size / largest) : 100},
                            {"marked", at == marked}});
  }
  return view;
}

/// Joins most of the layers before the one at fault into one row, so that it is in sight.
std::vector<Difference> from_near(const std::string& module, std::vector<Difference> layers) {
  constexpr std::int64_t shown_before = 3;
  const auto faulty = std::ranges::find(layers, module, &Difference::at);
  if (faulty == layers.end() || faulty - layers.begin() <= shown_before + 1) return layers;
  const std::ranges::subrange earlier(layers.begin(), faulty - shown_before);
  layers.front() = {counted(std::ssize(earlier), "earlier layer"),
                    std::ranges::max(earlier, {}, &Difference::size).size};
  layers.erase(earlier.begin() + 1, earlier.end());
  return layers;
}

json profiles_view(const Failure& failure) {
  json profiles = json::array();
  if (!failure.breach) return profiles;
  const Breach& breach = *failure.breach;
  if (!breach.by_frame.empty())
    profiles.push_back(
        bars_view("Difference by frame (very short sequences are lengthened)", breach.by_frame, ""));
  if (!breach.by_layer.empty())
    profiles.push_back(bars_view("Difference by layer, over the layer's largest value",
                                 from_near(failure.symptom.module, breach.by_layer), failure.symptom.module));
  return profiles;
}

std::string command_for(const std::string& command, const Subject& subject,
                        const std::vector<std::string>& files) {
  std::vector<std::string> words{"dimfuzz", command, "--target", subject.target};
  if (subject.device != Subject().device) words.insert(words.end(), {"--device", subject.device});
  words.append_range(flags_of(subject.mode));
  if (command == "export") words.insert(words.end(), {"--to", subject.target == "impl" ? "gtest" : "pytest"});
  words.append_range(files);
  return shell_line(words);
}

json entry_view(const Subject& subject, const Case& program, const std::string& file,
                const Finding* finding) {
  json view{{"title", ""},
            {"link", ""},
            {"reason", ""},
            {"note", ""},
            {"kind", ""},
            {"detail", ""},
            {"signature", ""},
            {"flaky", false},
            {"grid", nullptr},
            {"law", ""},
            {"profiles", json::array()},
            {"severity", ""},
            {"where", json::array()},
            {"needs", json::array()},
            {"lines", json::array()}};
  for (const char* command : {"replay", "export"}) view[command] = command_for(command, subject, {file});
  for (const auto& [index, step] : std::views::enumerate(program.steps)) {
    const bool fails = finding != nullptr && std::cmp_equal(index, finding->failure.step);
    view["lines"].push_back({{"text", print(step)}, {"fails", fails}});
  }
  if (finding == nullptr) return view;
  view.update({{"title", finding->signature() + sharing_of(*finding)},
               {"signature", finding->signature()},
               {"kind", name_of(finding->failure.symptom.kind)},
               {"detail", finding->failure.detail},
               {"flaky", finding->is_flaky},
               {"severity", severity_of(*finding)},
               {"where_evidence", finding->where_evidence},
               {"grid", grid_view(finding->failure.grid)},
               {"profiles", profiles_view(finding->failure)}});
  if (finding->failure.symptom.is_in_model()) view["law"] = broken_law(finding->failure, finding->needs);
  for (const Place& place : finding->where) view["where"].push_back(describe(place));
  for (const auto& [name, evidence] : finding->needs)
    view["needs"].push_back({{"name", name}, {"evidence", evidence}});
  return view;
}

// These two give a list of groups, each a list of entries with the leading one first.

json findings_view(const Summary& summary, const Stream& total, BaseStatus status) {
  json groups = json::array();
  for (const Group& group : groups_with(status, summary)) {
    json& entries = groups.emplace_back();
    std::vector<std::string> files;
    for (const StoredFinding* finding : group) {
      // The path of a model's file holds where the run was started.
      files.push_back(is_model_target(summary.subject.target) ? finding->file.string()
                                                              : "findings/" + finding->id + ".case");
      entries.push_back(entry_view(summary.subject, finding->program, files.back(), finding));
      entries.back()["title"] = with_count(*finding, total);
    }
    if (files.size() > 1) entries.front()["replay"] = command_for("replay", summary.subject, files);
  }
  return groups;
}

/// Known cases with one title are a group.
json known_cases_view(const Summary& summary, KnownCase::Status status) {
  std::vector<KnownCase> known_cases = summary.known_as(status);
  std::ranges::stable_sort(known_cases, {},
                           [](const KnownCase& each) { return each.finding.transform(&Finding::rank); });
  json groups = json::array();
  std::map<std::string, std::size_t> by_title;
  for (const KnownCase& known_case : known_cases) {
    json view = entry_view(summary.subject, known_case.program, known_case.file,
                           known_case.finding ? &*known_case.finding : nullptr);
    view.update({{"title", known_case.title}, {"reason", known_case.reason}, {"note", known_case.note}});
    // Another scheme, such as `javascript:`, would not stay text.
    if (known_case.link.starts_with("https://") || known_case.link.starts_with("http://")) {
      view["link"] = known_case.link;
    } else if (!known_case.link.empty()) {
      view["reason"] = fmt::format("{} ({})", known_case.reason, known_case.link);
    }
    const auto [group, is_new] = by_title.try_emplace(known_case.title, groups.size());
    groups[group->second].push_back(std::move(view));
  }
  return groups;
}

/// The values that the table of groups can be filtered by.
json filters_view(const json& sections) {
  json filters{{"section", json::array()}, {"severity", json::array()}, {"kind", json::array()}};
  const auto offer = [&](const char* filter, const std::string& value) {
    if (!value.empty() && !std::ranges::contains(filters[filter], json(value)))
      filters[filter].push_back(value);
  };
  for (const json& section : sections) {
    for (const json& group : section["groups"]) {
      offer("section", section["id"]);
      for (const char* filter : {"severity", "kind"}) offer(filter, group.front()[filter]);
    }
  }
  return filters;
}

/// A staircase in a box of 100 by 100.
json timeline_view(const Summary& summary) {
  auto times = summary.findings | std::views::transform(&StoredFinding::first_seen_seconds) |
               std::ranges::to<std::vector>();
  std::ranges::sort(times);
  double end = times.empty() ? 1 : std::max(1.0, times.back());
  for (const Stream& stream : summary.streams) end = std::max(end, stream.seconds);
  std::string path = "M0 100";
  for (const auto& [before, seconds] : std::views::enumerate(times))
    path += fmt::format("H{:.2f}V{:.2f}", 100 * seconds / end, 100 - (100.0 * (before + 1) / times.size()));
  return {{"path", path + "H100"}, {"seconds", fmt::format("{:.0f}", end)}, {"count", times.size()}};
}

json skips_view(const std::map<std::string, std::int64_t>& skipped) {
  json views = json::array();
  for (const auto& [reason, count] : commonest_first(skipped))
    views.push_back({{"count", grouped(count)}, {"reason", reason}});
  return views;
}

json map_view(const Subject& subject, const Tally& tally) {
  std::vector<std::string> names(std::from_range, tally.by_op | std::views::keys);
  if (!is_model_target(subject.target))
    names = {std::from_range,
             all_schemas() | std::views::filter(&OpSchema::is_op) |
                 std::views::transform([](const OpSchema& op) { return std::string(op.name); })};
  json rows = json::array();
  for (const std::string& name : names) {
    const OpTally op = tally.by_op.contains(name) ? tally.by_op.at(name) : OpTally();
    json row{{"op", name}, {"generated", op.steps > 0}, {"skips", skips_view(op.skipped)}};
    for (const std::int64_t count :
         std::array{std::span(&op.steps_checked, 1), std::span<const std::int64_t>(op.with_feature)} |
             std::views::join) {
      const std::size_t digits = count == 0 ? 0 : std::to_string(count).size();
      row["cells"].push_back({{"count", grouped(count)}, {"heat", std::min(digits, 4UZ)}});
    }
    rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

bool is_html_report(std::string_view text) { return text.contains("<title>dimfuzz on "); }

std::string html_report(const Summary& summary, std::size_t unshrunk) {
  using enum KnownCase::Status;
  const Subject& subject = summary.subject;
  const Stream total = summary.total();
  const Tally& tally = total.tally;
  json sections = json::array();
  const auto add = [&](const char* id, const char* heading, json groups, bool shows_if_empty = false) {
    if (shows_if_empty || !groups.empty())
      sections.push_back({{"id", id}, {"heading", heading}, {"groups", std::move(groups)}});
  };
  add("new", summary.base ? "Regressions" : "New", findings_view(summary, total, BaseStatus::regression),
      true);
  add("known-changed", "Known, but failing in another way", known_cases_view(summary, changed));
  add("changed", "Changed", findings_view(summary, total, BaseStatus::changed));
  add("fixed", "Fixed", known_cases_view(summary, fixed), true);
  add("known", "Known", known_cases_view(summary, failing), true);
  add("old", "Old", findings_view(summary, total, BaseStatus::old));
  add("passing", "Passing, but not shown to be fixed", known_cases_view(summary, passing));
  add("untested", "Known, but not testable here", known_cases_view(summary, skipped));
  std::vector<std::string> warnings = shortfalls_of(summary, unshrunk);
  warnings.append_range(losses_of(summary));
  const json view{{"target", subject.target},
                  {"has_models", is_model_target(subject.target)},
                  {"facts", describe_run(summary)},
                  {"warnings", warnings},
                  {"comparison", describe_comparison(summary)},
                  {"sections", sections},
                  {"filters", filters_view(sections)},
                  {"timeline", timeline_view(summary)},
                  {"features", input_feature_names},
                  {"map", map_view(subject, tally)},
                  {"skips", skips_view(tally.skipped)}};
  inja::Environment templates;
  templates.set_html_autoescape(true);
  return templates.render(page, view);
}

}  // namespace dimfuzz
