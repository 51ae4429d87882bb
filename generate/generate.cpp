#include "generate/generate.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "generate/call.hpp"
#include "generate/entries.hpp"
#include "generate/flaws.hpp"
#include "generate/lifetimes.hpp"
#include "generate/steering.hpp"
#include "lang/error.hpp"
#include "lang/suggest.hpp"
#include "reference/tape.hpp"

namespace dimfuzz {
namespace {

/// Whether one of a few tries was valid.
bool try_to(Draft& draft, const std::function<void()>& build) {
  const Choices start = draft.choices;
  for (std::int64_t tries = 1; !draft.attempt(build); ++tries) {
    if (tries == odds.tries_per_call || !draft.choices.try_again(start)) return false;
  }
  return true;
}

bool is_tracked(const Draft& draft, const std::string& name) {
  return draft.scope().contains(name) && reference::provenance_of(draft.scope().at(name)).origin != nullptr;
}

bool takes_no_tensor(const Draft& draft) {
  return std::ranges::none_of(draft.program().steps.back().inputs(), [&](const std::string& name) {
    return std::holds_alternative<reference::Tensor>(draft.scope().at(name));
  });
}

template <class Item>
Item pick_weighted(Choices& choices, const std::vector<std::pair<Item, double>>& items) {
  constexpr int steps = 255;
  double left =
      std::ranges::fold_left(items | std::views::values, 0.0, std::plus()) * choices.below(steps) / steps;
  for (const auto& [item, weight] : items) {
    left -= weight;
    if (left < 0) return item;
  }
  return items.back().first;
}

/// A family's ops share code, so its share of a run grows only with the root of their weight.
const OpSchema* draw_op(Choices& choices, const Ops& ops) {
  using Members = std::span<const OpSchema* const>;
  std::vector<std::pair<Members, double>> families;
  for (const auto members :
       ops | std::views::chunk_by([](auto* a, auto* b) { return a->family == b->family; })) {
    const double weight =
        std::ranges::fold_left(members, 0.0, [](double sum, auto* op) { return sum + weight_of(*op); });
    families.emplace_back(members, std::sqrt(weight));
  }
  std::vector<std::pair<const OpSchema*, double>> members;
  for (const OpSchema* op : pick_weighted(choices, families)) members.emplace_back(op, weight_of(*op));
  return pick_weighted(choices, members);
}

}  // namespace

// More ways to call an op leave more room for bugs.
double weight_of(const OpSchema& op) {
  if (op.cost > 1) return std::sqrt(odds.costly_op_budget / op.cost);
  static const std::vector<double> by_place(
      std::from_range, all_schemas() | std::views::transform([](const OpSchema& each) {
                         std::size_t forms = 0;
                         for (const Parameter& parameter : each.parameters) forms += parameter.forms.size();
                         return static_cast<double>(
                             std::clamp<std::size_t>(forms, odds.least_op_weight, odds.greatest_op_weight));
                       }));
  return by_place[&op - all_schemas().data()];
}

Ops ops_named(const std::vector<std::string>& names) {
  for (const std::string& name : names) {
    const OpSchema* schema = find_schema(name);
    if (schema == nullptr) throw BadInput(unknown_op(name));
    if (!schema->is_op()) throw BadInput(fmt::format("'{}' is a statement of the language, not an op", name));
  }
  Ops ops;
  for (const OpSchema& schema : all_schemas()) {
    if (schema.is_op() && (names.empty() || std::ranges::contains(names, schema.name))) {
      ops.push_back(&schema);
    }
  }
  return ops;
}

ValidCase draw_case(Choices& choices, const Ops& ops, const Storage& storage, Steering* steering) {
  Draft draft(choices, ops, storage);
  const auto steered = [&](const std::function<void()>& build) {
    return [&, build] {
      const std::size_t first = draft.program().steps.size();
      build();
      reference::require(steering == nullptr || steering->accepts(draft, first),
                         "the call shows nothing new");
    };
  };
  // `gradient` follows other calls.
  Ops leading = ops;
  if (ops.size() > 1) std::erase(leading, &schema_of("gradient"));

  const bool ends_one_by_one = choices.happens(odds.ends_entry_by_entry);
  const bool ends_flawed = storage.has_named_dims && choices.happens(odds.ends_with_invalid_call);
  Ops drawn_ops;
  std::int64_t calls =
      (draft.has(Habit::long_program) ? odds.long_program_factor : 1) * choices.between(2, odds.max_calls);
  while (choices.next_block(calls-- > 0)) {
    if (draft.uses(Trait::dead_dim, odds.repeat_after_drop)) {
      draft.attempt(steered([&] {
        choices.happens(odds.flood_in_place_of_repeat) ? flood_with_calls(draft) : repeat_call(draft);
      }));
      continue;
    }
    if (drawn_ops.empty() || choices.below(5) < odds.new_ops_in_five) {
      const bool is_focused =
          steering != nullptr && !steering->focus().empty() && !choices.happens(odds.op_outside_focus);
      drawn_ops.push_back(is_focused ? pick_weighted(choices, steering->focus()) : draw_op(choices, leading));
    }
    const OpSchema& op = *(choices.happens(odds.earlier_op) ? choices.pick(drawn_ops) : drawn_ops.back());
    if (!try_to(draft, steered([&] { add_call(draft, op); }))) continue;
    if (storage.has_named_dims && takes_no_tensor(draft) && choices.happens(odds.repeat_call_on_dims)) {
      draft.attempt(steered([&] { repeat_call(draft); }));
      continue;
    }
    const auto is_differentiable = std::bind_front(is_tracked, std::cref(draft));
    if (std::ranges::any_of(draft.program().steps.back().results, is_differentiable) &&
        !choices.happens(odds.no_gradient_after_call)) {
      try_to(draft, steered([&] { add_call(draft, schema_of("gradient")); }));
    }
  }
  if (ends_one_by_one) try_to(draft, [&] { run_one_by_one(draft); });
  if (ends_flawed) try_to(draft, [&] { add_flawed_call(draft); });
  return std::move(draft).finish();
}

}  // namespace dimfuzz
