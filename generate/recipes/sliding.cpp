#include "generate/recipes/sliding.hpp"

#include <algorithm>

namespace dimfuzz {
namespace {

using namespace reference;

/// A new dim of sizes up to `longest`, which may vary over `rows`.
Dim draw_lengths(Draft& draft, const Dims& rows, std::int64_t longest) {
  Choices bulk = draft.choices.branch();
  const auto length = [&] {
    return draft.has(Trait::empty) && bulk.happens(odds.seldom)
               ? 0
               : std::max(bulk.between(1, longest), bulk.between(1, longest));
  };
  const bool is_ragged = draft.has(Trait::ragged) && !rows.empty() && !draft.choices.happens(odds.sometimes);
  if (!is_ragged && !draft.uses(Trait::dynamic)) return copy_of(draft, Dim(length()));
  const Dims hosts = !is_ragged                  ? Dims{}
                     : draft.uses(Trait::nested) ? rows
                                                 : Dims{nesting_order(rows).front()};
  return copy_of(draft, Dim(tabulate({hosts, DType::int32},
                                     [&](const Point&) { return Number::of_int(DType::int32, length()); })));
}

/// Those that the draft has, and that could be the source.
std::vector<Operand> fitting_tensors(const Draft& draft, std::int64_t count, const Dims& channels) {
  std::vector<Operand> fitting = draft.tensors();
  std::erase_if(fitting, [&](const Operand& each) {
    const Dims free = free_dims(each.dims());
    return !is_float(each.value.dtype()) || !contains_all(free, channels) ||
           std::ssize(free - channels) < count;
  });
  return fitting;
}

}  // namespace

Dims draw_sequences(CallDraft& call, std::string_view parameter, std::int64_t count,
                    const std::optional<Dim>& channels) {
  Draft& draft = call.draft;
  Choices& choices = draft.choices;
  const Dims fixed = channels ? Dims{*channels} : Dims{};
  std::vector<Operand> known;
  if (draft.uses(Habit::chains)) known = fitting_tensors(draft, count, fixed);
  if (known.empty() && !channels && choices.happens(odds.sometimes)) {
    known = {draw_tensor(draft, DTypes::floating, count)};
  }
  if (!known.empty()) {
    call.set_main_operand(parameter, choices.happens(odds.evenly) ? choices.pick(known) : known.back());
    const Dims free = choices.shuffled(free_dims(call.main_operand().dims()) - fixed);
    require(std::ssize(free) >= count, "too few dims are free");
    return {free.begin(), free.begin() + count};
  }

  const Dims rows = draw_superset(draft, {}, choices.pick({1, 1, count == 1 ? 2 : 1, 0})) - fixed;
  const std::int64_t longest = count == 1 ? 10 : count == 2 ? 5 : 3;
  Dims spatial;
  while (std::ssize(spatial) < count) spatial.push_back(draw_lengths(draft, rows, longest));
  call.set_main_operand(parameter,
                        draw_tensor_over(draft, rows | spatial | fixed, draw_dtype(draft, DTypes::floating)));
  return spatial;
}

}  // namespace dimfuzz
