// A finding in words.
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "explain/finding.hpp"
#include "explain/model.hpp"
#include "lang/print.hpp"

namespace dimfuzz {
namespace {

/// The report has the rest.
constexpr std::size_t most_places = 5;
constexpr std::size_t most_other_layers = 3;

std::string indented(std::string_view text) {
  while (text.ends_with('\n')) text.remove_suffix(1);
  auto lines = text | std::views::split('\n') |
               std::views::transform([](auto line) { return std::string_view(line); });
  return fmt::format("  {}", fmt::join(lines, "\n  "));
}

/// The first layer in full, and the names of some others.
std::string describe_layers(const Finding& finding) {
  std::string text = fmt::format("  {} in {}\n", finding.where_evidence, describe(finding.where.front()));
  const auto others = finding.where | std::views::drop(1) | std::views::transform(&Place::module);
  if (others.empty()) return text;
  return text + fmt::format("  also wrong when all before them are put right: {}{}\n",
                            fmt::join(others | std::views::take(most_other_layers), ", "),
                            others.size() > most_other_layers
                                ? fmt::format(" and {} more", others.size() - most_other_layers)
                                : "");
}

}  // namespace

std::string describe(const Place& place) {
  if (!place.module_class.empty())
    return fmt::format("{} ({}), called at {}:{}", place.module, place.module_class, place.file, place.line);
  if (!place.module.empty()) return fmt::format("{}, at {}:{}", place.module, place.file, place.line);
  return fmt::format("{}:{} in {}", place.file, place.line, place.function);
}

std::string describe_failure(const Case& program, const Failure& failure, const std::string& target,
                             const std::vector<Need>& needs) {
  if (failure.symptom.is_in_model()) {
    return fmt::format("{} in {}: {}\n\n{}\n", name_of(failure.symptom.kind), failure.symptom.op,
                       broken_law(failure, needs), indented(failure.detail));
  }
  const Step& source = program.steps[failure.step];
  return fmt::format("{} in {} on {}\n\n  {} | {}\n\n{}\n", name_of(failure.symptom.kind), failure.symptom.op,
                     target, source.position.line, print(source), indented(failure.detail));
}

std::string describe_explanation(const Finding& finding) {
  const Failure& failure = finding.failure;
  const bool has_layers = failure.breach && !finding.where.empty();
  std::string text = has_layers ? describe_layers(finding) : "";
  for (const auto& [name, evidence] : finding.needs) {
    if (name != expect_site) text += fmt::format("  needs: {} ({})\n", name, evidence);
  }
  for (const auto& [rank, place] :
       finding.where | std::views::take(has_layers ? 0 : most_places) | std::views::enumerate) {
    text += rank == 0 ? fmt::format("  where: {} ({})\n", describe(place), finding.where_evidence)
                      : fmt::format("         {}\n", describe(place));
  }
  if (failure.symptom.kind == FailureKind::raised &&
      std::ranges::contains(finding.needs, width_need, &Need::name))
    text +=
        "  if your batches are never wider than their longest sequence, cut the input to x.lengths.max()\n";
  if (finding.op_alike && finding.op_alike != failure.symptom.op)
    text += fmt::format("  {} fails alike, and names the signature\n", *finding.op_alike);
  if (finding.status == BaseStatus::regression && failure.symptom.kind != FailureKind::missing)
    text += "  regression: the base does not fail there\n";
  if (finding.status == BaseStatus::changed)
    text += "  changed: the base is wrong there too, in another way\n";
  if (finding.status == BaseStatus::old) text += "  old: the base is wrong there in the same way\n";
  if (finding.differs_from_recorded)
    text += "  the version that the known cases were recorded on does not fail like this\n";
  if (finding.is_shared_with_eager)
    text += "  shared: it fails alike on eager PyTorch, so the back end is not at fault\n";
  if (finding.is_flaky) text += "  flaky: it did not come back in a fresh process\n";
  if (finding.is_cut_short) text += "  time ran out before it was fully shrunk, so its signature is rough\n";
  return text;
}

std::string describe(const Finding& finding, const Capabilities& target) {
  return describe_failure(finding.program, finding.failure, target.library + " " + target.version,
                          finding.needs) +
         describe_explanation(finding);
}

}  // namespace dimfuzz
