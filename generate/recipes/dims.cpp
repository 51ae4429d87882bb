#include <algorithm>

#include "edit/edit.hpp"
#include "generate/recipes/shape_inputs.hpp"
#include "reference/ops/dims.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr int max_depth = 3;
constexpr std::array<std::string_view, 9> arithmetic_ops{"dim_add",          "dim_sub",      "dim_sub_left",
                                                         "dim_mul",          "dim_floordiv", "dim_ceildiv",
                                                         "dim_ceildiv_left", "dim_div_left", "dim_div_right"};

void draw_operands(CallDraft& call, int depth);

/// Dims and ints added up, as padding and concatenating leave a length.
Term draw_sum(Draft& draft) {
  Term sum = name_of(draw_dim(draft));
  for (std::int64_t count = draft.choices.between(2, 3); count > 0; --count) {
    const Term part =
        draft.choices.happens(odds.evenly) ? Term{draft.choices.between(1, 3)} : name_of(draw_dim(draft));
    const Term::List sides = draft.choices.shuffled(Term::List{sum, part});
    draft.add({.op = "dim_add", .arguments{{"a", sides[0]}, {"b", sides[1]}}});
    sum = draft.result();
  }
  return sum;
}

/// Adds arithmetic that is at most `depth` deep, and gives the name of its result.
Term draw_expression(Draft& draft, int depth) {
  std::vector<std::string_view> ops(arithmetic_ops.begin(), arithmetic_ops.end());
  ops.insert(ops.end(), {"dim_add", "dim_add", "dim_mul"});  // most models' expressions are built from these
  std::erase_if(ops, [&](std::string_view op) { return !draft.may_call(op); });
  if (depth == 0 || ops.empty()) return name_of(draw_dim(draft));
  if (depth == max_depth && draft.may_call("dim_add") && draft.choices.happens(odds.often))
    return draw_sum(draft);
  CallDraft inner(draft, schema_of(draft.choices.pick(ops)));
  draw_operands(inner, depth - 1);
  inner.add();
  return draft.result();
}

/// The operands of the arithmetic that made a dim, and theirs in turn.
Term::List parts_of(const Draft& draft, const Term& operand) {
  if (!operand.is<Name>()) return {};
  const Step& step = draft.program().steps.at(definition_of(draft.program(), operand.as<Name>().text));
  if (!std::ranges::contains(arithmetic_ops, step.op)) return {};
  Term::List parts{step["a"], step["b"]};
  for (const auto* side : {"a", "b"}) {
    if (parts.size() < 8) parts.append_range(parts_of(draft, step[side]));
  }
  return parts;
}

/// A dim that `divisor` divides in every row.
Term draw_multiple(CallDraft& call, const Term& divisor, int depth) {
  Draft& draft = call.draft;
  const Term other = draw_expression(draft, draft.choices.happens(odds.often) ? depth : 0);
  if (!draft.may_call("dim_mul") || draft.choices.happens(odds.sometimes)) {
    return name_of(copy_of(draft, product_of({call.values().amount(divisor), call.values().dim(other)})));
  }
  const bool doubles = divisor.is<std::int64_t>() && draft.choices.happens(odds.often);
  const Term::List factors =
      draft.choices.shuffled(Term::List{doubles ? Term{2 * divisor.as<std::int64_t>()} : divisor, other});
  draft.add({.op = "dim_mul", .arguments{{"a", factors[0]}, {"b", factors[1]}}});
  return draft.result();
}

/// Libraries simplify expressions. So operands are often expressions, and one is often a part of the other.
void draw_operands(CallDraft& call, int depth) {
  Draft& draft = call.draft;
  if (call.schema().name.starts_with("dim_div_"))
    return call.set("a", draw_multiple(call, Term(call["b"]), depth));
  if (draft.choices.happens(odds.evenly)) call.set("a", draw_expression(draft, depth));
  Term::List parts = parts_of(draft, call["a"]);
  std::erase_if(parts, [&](const Term& part) {
    return part.is<Name>() && !draft.scope().contains(part.as<Name>().text);
  });
  if (!parts.empty() && draft.choices.happens(odds.often)) return call.set("b", draft.choices.pick(parts));
  if (draft.choices.happens(call["a"].is<Name>() ? odds.seldom : odds.evenly))
    return call.set("b", draw_expression(draft, depth));
  const bool is_int = call["a"].is<Name>() && draft.choices.happens(odds.evenly);
  call.set("b", call.draw(is_int ? Form::natural : Form::dim, "b"));
}

void feature_dim_of(CallDraft& call) {
  Draft& draft = call.draft;
  if (call.main_operand().value.type().feature_dim) return;
  const Dim feature = call.take_axis();
  call.set("x", draw_with_feature_dim(draft, call.rows(), feature, call.main_operand().value.dtype()));
}

}  // namespace

void dims_recipes(Recipes& recipes) {
  for (const std::string_view op : arithmetic_ops)
    recipes[op] = [](CallDraft& call) { draw_operands(call, max_depth); };
  recipes["feature_dim_of"] = feature_dim_of;
}

}  // namespace dimfuzz
