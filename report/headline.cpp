#include "report/headline.hpp"

#include <fmt/ranges.h>

#include <map>
#include <ranges>

#include "explain/model.hpp"
#include "explain/naming.hpp"

namespace dimfuzz {
namespace {

/// The name of an argument speaks for itself.
std::string in_words(const std::string& need) {
  static const std::map<std::string, std::string> words{
      {"batched", "several sequences"},
      {"broadcast", "broadcasting"},
      {"dead-dim", "a dim that was freed"},
      {"dynamic", "a dynamic dim"},
      {"empty", "an empty dim"},
      {"native-off", "the native extension off"},
      {"negative", "a negative argument"},
      {"nonfinite", "inf or NaN"},
      {"nonfinite-padding", "inf or NaN in the padding"},
      {"order", "another axis order"},
      {"padding", "junk in the padding"},
      {"ragged", "a ragged dim"},
      {"strides", "a non-contiguous input"},
  };
  const auto found = words.find(need);
  return found == words.end() ? need : found->second;
}

/// From "TYPE in FUNCTION: MESSAGE", the type and the start of the message.
std::string exception_in(const std::string& detail) {
  constexpr std::size_t longest = 70;
  const std::string line = detail.substr(0, detail.find('\n'));
  const std::string type = line.substr(0, line.find_first_of(" :"));
  const std::size_t colon = line.find(": ");
  std::string message = colon == std::string::npos ? "" : line.substr(colon + 2);
  if (message.size() > longest)
    message = fmt::format("{:.{}}...", message, std::min(longest, message.rfind(' ', longest)));
  return message.empty() ? type : type + ": " + message;
}

std::string fault_of(const Failure& failure) {
  const std::string& site = failure.symptom.site;
  if (site == expect_site) return "does not do what the case expects";
  switch (failure.symptom.kind) {
    using enum FailureKind;
    case wrong_value:
      return failure.error.is_rounding ? "loses precision" : "gives wrong values";
    case wrong_gradient:
      return failure.error.is_rounding ? "loses precision in its gradient" : "has a wrong gradient";
    case wrong_size:
      return site == equality_site ? "gives a dim that equals one of other sizes" : "gives a wrong size";
    case input_changed:
      return "changes its input";
    case crashed:
      return "crashes";
    case timeout:
      return "hangs";
    case wrong_type:
      return "gives the wrong " + site;
    case raised:
      return "raises " + exception_in(failure.detail);
    case accepted_invalid:
      return fmt::format("accepts an invalid call ({})", site);
    case missing:
      return "is missing";
  }
  std::unreachable();
}

}  // namespace

std::string headline(const Failure& failure, const std::vector<Need>& needs) {
  const Symptom& symptom = failure.symptom;
  if (symptom.is_in_model()) return fmt::format("{}: {}", symptom.op, broken_law(failure, needs));
  std::string text = symptom.op + " " + fault_of(failure);
  if (is_named_by_site(symptom.kind)) return text;
  std::vector<std::string> causes = causes_of(symptom.op, symptom, needs);
  std::erase(causes, symptom.site);
  for (const auto& [place, cause] : std::views::enumerate(causes))
    text += (place == 0 ? " with " : place + 1 == std::ssize(causes) ? " and " : ", ") + in_words(cause);
  return text;
}

}  // namespace dimfuzz
