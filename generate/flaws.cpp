#include "generate/flaws.hpp"

#include "generate/inputs.hpp"
#include "reference/evaluate.hpp"
#include "reference/ops/dims.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// An index just past a short sequence, or past all.
std::int64_t draw_far(Choices& choices) { return choices.pick({9, 2, 3, 4}); }

bool can_be_spoilt(const Term& term, const Call& call) {
  return term.is<std::int64_t>() || call.is_dim(term) ||
         (call.is_tensor(term) && is_int(call.tensor(term).dtype()));
}

Term spoilt(Draft& draft, const Term& term, const Call& call) {
  if (term.is<std::int64_t>()) return {draw_far(draft.choices)};
  if (call.is_dim(term)) {
    const Dim& dim = call.dim(term);
    return name_of(copy_of(draft, draft.choices.happens(odds.evenly) ? dim : sum_of({dim, Dim(1)})));
  }
  const Tensor& old = call.tensor(term);
  const auto element = [&](const Point& at, Choices& choices) {
    return choices.happens(odds.evenly) ? draw_far(choices) : old[at].integer();
  };
  return draw_ints(draft, {old.dims(), element, old.type().sparse_dim, /*are_indices=*/true, old.dtype()})
      .name;
}

}  // namespace

void add_flawed_call(Draft& draft) {
  Step step = draft.program().steps[draft.draw_earlier_call()];
  for (const std::string& name : step.inputs()) require(draft.scope().contains(name), "{} was dropped", name);
  const Call call(step, draft.scope());
  std::vector<Term*> terms;
  for (Argument& argument : step.arguments) {
    for_each_term(argument.term, [&](Term& term) {
      if (can_be_spoilt(term, call)) terms.push_back(&term);
    });
  }
  require(!terms.empty() && !step.results.empty(), "there is nothing to spoil");
  Term& victim = *draft.choices.pick(terms);
  victim = spoilt(draft, victim, call);
  require(flaw_of(step, draft.scope()).value_or(Flaw::other) != Flaw::other, "libraries may accept this");
  draft.add_refused(std::move(step));
}

}  // namespace dimfuzz
