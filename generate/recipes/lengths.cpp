#include "generate/recipes/lengths.hpp"

#include <algorithm>

namespace dimfuzz {

using namespace reference;

Dim draw_lengths(Draft& draft, const Dims& rows, const std::optional<Dim>& limit) {
  const auto size = [&](const Point& at, Choices& choices) {
    const std::int64_t drawn = draw_size(draft, choices);
    return limit && !choices.happens(odds.seldom) ? std::min(drawn, (limit->size(at) + 1) / 2) : drawn;
  };
  // What is special about these ops needs ragged dims, so cases without the feature get them too.
  const bool is_ragged =
      !rows.empty() && !draft.choices.happens(draft.has(Trait::ragged) ? odds.occasionally : odds.evenly);
  Term sizes{size({}, draft.choices)};
  if (is_ragged) {
    const Dims over = draft.choices.happens(odds.often) ? rows & with_rows({draft.choices.pick(rows)}) : rows;
    sizes = draw_ints(draft, {draft.choices.shuffled(over), size}).name;
  } else if (draft.uses(Trait::dynamic)) {
    sizes = draw_ints(draft, {{}, size}).name;
  }
  return std::get<Dim>(draft.add({.op = "dim", .arguments{{"size", sizes}}}).front());
}

}  // namespace dimfuzz
