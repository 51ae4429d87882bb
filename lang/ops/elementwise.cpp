#include "lang/ops/family.hpp"

namespace dimfuzz::ops {
namespace {

Parameters pair(DTypes dtypes) { return {operand_or_number("a", dtypes), operand_or_number("b", dtypes)}; }

void declare_arithmetic(Family& family) {
  for (const auto* name : {"add", "sub", "mul", "mod", "pow", "squared_difference"}) {
    family.op(name, pair(DTypes::numeric));
  }
  for (const auto* name : {"floor_divide", "ceil_divide"}) {
    family.op(name, pair(DTypes::numeric)).has_gradient = false;
  }
  for (const auto* name : {"true_divide", "log_add_exp"}) family.op(name, pair(DTypes::floating));
  for (const auto* name : {"maximum", "minimum"}) {
    Parameters operands = pair(DTypes::numeric);
    operands.push_back(rest(operand_or_number("other_tensors", DTypes::numeric)));
    operands.back().fallback = Term{Term::List{}};
    family.op(name, operands);
  }
  family.op("neg", {operand("a", DTypes::numeric)});
  family.op("reciprocal", {operand("a", DTypes::floating)});
}

void declare_logic(Family& family) {
  for (const auto* name : {"less", "less_equal", "greater", "greater_equal"}) {
    family.op(name, pair(DTypes::numeric)).has_gradient = false;
  }
  for (const auto* name : {"equal", "not_equal"}) family.op(name, pair(DTypes::any)).has_gradient = false;
  for (const auto* name : {"is_finite", "is_infinite", "is_neg_infinite"}) {
    family.op(name, {operand("a", DTypes::floating)}).has_gradient = false;
  }
  for (const auto* name : {"logical_and", "logical_or"}) family.op(name, pair(DTypes::boolean));
  for (const auto* name : {"opt_logical_and", "opt_logical_or"}) {
    family.op(name, {{.name = "a", .forms = {tensor, flag}, .dtypes = DTypes::boolean},
                     {.name = "b", .forms = {tensor, flag}, .dtypes = DTypes::boolean}});
  }
  family.op("logical_not", {operand("a", DTypes::boolean)});
}

void declare_by_kind(Family& family) {
  const Parameter dim_order = optional("dim_order", {dims});
  const Parameters broadcasting{optional("allow_broadcast_all_sources", {flag}), dim_order};
  const Parameters combined{
      operand_or_number("a"),
      one_of("kind", {"add",         "sub",        "mul",     "truediv", "floordiv",
                      "mod",         "pow",        "maximum", "minimum", "squared_difference",
                      "logical_and", "logical_or", "+",       "-",       "*",
                      "/",           "//",         "%",       "**",      "max",
                      "min",         "logaddexp"}),
      operand_or_number("b")};
  const Parameters compared{operand_or_number("a"),
                            one_of("kind", {"equal", "not_equal", "less", "less_equal", "greater",
                                            "greater_equal", "==", "!=", "<", "<=", ">", ">="}),
                            operand_or_number("b")};
  family.op("combine", combined, broadcasting);
  family.op("compare", compared, broadcasting).has_gradient = false;
  family.op("combine_bc", combined, {dim_order});
  family.op("compare_bc", compared, {dim_order}).has_gradient = false;
}

}  // namespace

void declare_elementwise(Family family) {
  family.purpose = Purpose::pointwise;
  declare_arithmetic(family);
  declare_logic(family);
  declare_by_kind(family);

  const Parameter broadcast_all = toggle("allow_broadcast_all_sources", false);
  family.op("where", {{"cond", {mask}}, operand_or_number("true_"), operand_or_number("false_")},
            {broadcast_all});
  family.op("clip_by_value",
            {operand("x", DTypes::numeric), optional("clip_value_min", {number, tensor}, DTypes::numeric),
             optional("clip_value_max", {number, tensor}, DTypes::numeric)},
            {broadcast_all});
  family.op("lerp",
            {operand("start", DTypes::floating), operand("end", DTypes::floating),
             operand_or_number("weight", DTypes::floating)},
            {broadcast_all});
  family.op("cast", {operand("tensor"), {"dtype", {dtype}}});
}

}  // namespace dimfuzz::ops
