#include "generate/lifetimes.hpp"

#include <algorithm>
#include <ranges>

#include "edit/edit.hpp"
#include "generate/inputs.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// Lets go of a name and of all that was made from it, so that nothing in the program holds its value.
void drop_with_descendants(Draft& draft, const std::string& root) {
  Names descendants{root};
  Term::List alive;
  for (const Step& step : draft.program().steps) {
    const bool descends = std::ranges::any_of(
        step.inputs(), [&](const std::string& name) { return descendants.contains(name); });
    for (const std::string& name : step.results) {
      if (name == placeholder || (!descends && name != root)) continue;
      descendants.insert(name);
      if (draft.scope().contains(name)) alive.push_back(named(name));
    }
  }
  if (!alive.empty()) draft.add({.op = "drop", .arguments{{"names", {alive}}}});
}

}  // namespace

void repeat_call(Draft& draft) {
  Choices& choices = draft.choices;
  const Case history = ancestry(draft.program(), draft.draw_earlier_call());
  std::vector<std::string> dims;
  for (const Step& step : history.steps) {
    if (step.op == "dim") dims.push_back(step.results.front());
  }
  const std::string renewed = dims.empty() || choices.happens(odds.occasionally) ? "" : choices.pick(dims);
  if (!renewed.empty() && !choices.happens(odds.sometimes)) {
    drop_with_descendants(draft, renewed);
    if (!choices.happens(odds.sometimes)) draft.add({.op = "collect"});
  }

  Renaming renaming;
  for (const Step& original : history.steps) {
    const auto is_stale = [&](const std::string& name) {
      return name == renewed || !draft.scope().contains(name);
    };
    Step step = renamed(original, renaming);
    if (step == original && &original != &history.steps.back() &&
        std::ranges::none_of(step.results, is_stale))
      continue;
    if (step.op == "dim" && step.results.front() == renewed && choices.happens(odds.sometimes)) {
      renaming[renewed] = draw_dim(draft).name();  // likely of other sizes, which an entry must not serve
      continue;
    }
    if (step.op == "dim") step.erase("kind");  // there is one batch dim at most
    step.results.clear();
    draft.add(std::move(step));
    for (const auto& [from, to] : std::views::zip(original.results, draft.program().steps.back().results)) {
      renaming[from] = to;
    }
  }
}

void flood_with_calls(Draft& draft) {
  Step call = draft.program().steps[draft.draw_earlier_call()];
  const auto& parameters = schema_of(call.op).parameters;
  const auto varied =
      std::ranges::find_if(parameters, [](const Parameter& p) { return p.takes(Form::natural); });
  require(varied != parameters.end(), "the op takes no int");
  Step variant = call;
  std::ranges::fill(variant.results, placeholder);
  for (std::int64_t value = draft.choices.pick({40, 140}); value > 0; --value) {
    variant.set(varied->name, {value});
    draft.add(variant);
  }
  call.results.clear();
  draft.add(std::move(call));
}

}  // namespace dimfuzz
