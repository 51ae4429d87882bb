#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_elementwise(Family family) {
  const auto pair = [](DTypes dtypes) {
    return Parameters{operand_or_number("a", dtypes), operand_or_number("b", dtypes)};
  };
  for (const auto* name : {"add", "sub", "mul", "floor_divide", "ceil_divide", "mod", "pow",
                           "squared_difference", "less", "less_equal", "greater", "greater_equal"}) {
    family.op(name, pair(DTypes::numeric));
  }
  family.op("true_divide", pair(DTypes::floating));
  for (const auto* name : {"equal", "not_equal"}) family.op(name, pair(DTypes::any));
  for (const auto* name : {"logical_and", "logical_or"}) family.op(name, pair(DTypes::boolean));
  for (const auto* name : {"maximum", "minimum"}) {
    Parameters operands = pair(DTypes::numeric);
    operands.push_back(rest(operand_or_number("other_tensors", DTypes::numeric)));
    operands.back().fallback = Term{Term::List{}};
    family.op(name, operands);
  }
  family.op("neg", {operand("a", DTypes::numeric)});
  family.op("reciprocal", {operand("a", DTypes::floating)});
  family.op("logical_not", {operand("a", DTypes::boolean)});

  const Parameter dim_order = optional("dim_order", {dims});
  const Parameters broadcasting{optional("allow_broadcast_all_sources", {flag}), dim_order};
  const Parameters combined{
      operand_or_number("a"),
      one_of("kind", {"add",         "sub",        "mul",     "truediv", "floordiv",
                      "mod",         "pow",        "maximum", "minimum", "squared_difference",
                      "logical_and", "logical_or", "+",       "-",       "*",
                      "/",           "//",         "%",       "**",      "max",
                      "min"}),
      operand_or_number("b")};
  const Parameters compared{operand_or_number("a"),
                            one_of("kind", {"equal", "not_equal", "less", "less_equal", "greater",
                                            "greater_equal", "==", "!=", "<", "<=", ">", ">="}),
                            operand_or_number("b")};
  family.op("combine", combined, broadcasting);
  family.op("compare", compared, broadcasting);
  family.op("combine_bc", combined, {dim_order});
  family.op("compare_bc", compared, {dim_order});

  family.op("where", {{"cond", {mask}}, operand_or_number("true_"), operand_or_number("false_")},
            {toggle("allow_broadcast_all_sources", false)});
  family.op("cast", {operand("tensor"), {"dtype", {dtype}}});
}

}  // namespace dimfuzz::ops
