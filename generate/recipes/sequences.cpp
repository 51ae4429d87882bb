#include "generate/recipes/sequences.hpp"

#include <algorithm>

#include "edit/edit.hpp"
#include "reference/ops/attention.hpp"

namespace dimfuzz {

using namespace reference;

namespace {

constexpr std::int64_t max_batch = 6;
constexpr double max_moderate = 6;
constexpr int tries = 4;

/// The first draw that `fits`. The last one is kept in any case.
template <class Draw, class Fits>
auto preferring(Draft& draft, const Draw& draw, const Fits& fits) {
  std::optional<decltype(draw())> drawn;
  for (int i = 1; i < tries; ++i) {
    const auto attempt = [&] { require(fits(drawn.emplace(draw())), "another draw may fit better"); };
    if (draft.attempt(attempt) && drawn) return *drawn;
  }
  return draw();
}

/// A library may let no batch dim be features, and may simplify a computed dim to another.
bool may_be_features(const Draft& draft, const Dim& dim) {
  const Step& step = draft.program().steps[definition_of(draft.program(), dim.name())];
  return dim.is_static() && step.op == "dim" && step["kind"] != Term{"batch"};
}

}  // namespace

Dims draw_batch(Draft& draft) {
  const std::int64_t rank = draft.choices.pick({1, 1, 1, 1, 2, 0});
  const auto fits = [](const Dims& dims) { return has_all_rows(dims) && volume(dims) <= max_batch; };
  Dims batch = preferring(draft, [&] { return draw_superset(draft, {}, rank); }, fits);
  require(fits(batch), "the batch is large");
  return batch;
}

Dim draw_time(Draft& draft, const Dims& batch, const Dims& taken) {
  Choices& choices = draft.choices;
  Dims known = draft.dims() - batch - taken;
  std::erase_if(known, [&](const Dim& dim) {
    return !contains_all(batch, dim.dependencies()) || dim.largest() > max_batch || dim.is_static();
  });
  if (!known.empty() && choices.happens(odds.often)) return choices.pick(known);

  const bool is_ragged = draft.has(Trait::ragged) && !batch.empty() && !choices.happens(odds.occasionally);
  if (!is_ragged && !draft.uses(Trait::dynamic)) return copy_of(draft, Dim(draw_size(draft, choices)));
  const Dims rows = !is_ragged                        ? Dims{}
                    : choices.happens(odds.sometimes) ? Dims{nesting_order(batch).front()}
                                                      : batch;
  Choices bulk = choices.branch();
  const auto size = [&](const Point&) { return Number::of_int(DType::int32, draw_size(draft, bulk)); };
  return copy_of(draft, Dim(tabulate({rows, DType::int32}, size)));
}

Dim draw_features(Draft& draft, std::int64_t size, const Dims& taken) {
  Dims known = draft.dims() - taken;
  std::erase_if(known, [&](const Dim& dim) { return dim.largest() != size || !may_be_features(draft, dim); });
  if (!known.empty() && draft.choices.happens(odds.evenly)) return draft.choices.pick(known);
  Step step{.op = "dim", .arguments{{"size", {size}}}};
  if (draft.uses(Trait::name)) step.set("name", {"twin"});
  if (draft.uses(Trait::kind)) step.set("kind", {"feature"});
  return std::get<Dim>(draft.add(std::move(step)).front());
}

Operand draw_moderate(Draft& draft, const Dims& dims, DType dtype) {
  const bool takes_any = draft.choices.happens(odds.rarely);
  const auto is_moderate = [](const Number& n) {
    return n.specified() && std::abs(n.real()) <= max_moderate;
  };
  return preferring(
      draft, [&] { return draw_tensor_over(draft, dims, dtype); },
      [&](const Operand& x) {
        return takes_any || std::ranges::all_of(elements_along(x.value, dims, {}), is_moderate);
      });
}

void maybe_set(CallDraft& call, std::string_view parameter, const Term& term) {
  if (call.draft.choices.happens(odds.evenly)) {
    call.set(parameter, term);
  } else {
    call.omit(parameter);
  }
}

}  // namespace dimfuzz
