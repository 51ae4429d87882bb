#include "lang/ops/family.hpp"

namespace dimfuzz::ops {
namespace {

/// One result for each leaf of the structure that is the first parameter, and then `more`.
auto leaves_and(const std::vector<Kind>& more = {}) {
  return [=](const Step& step, const Definitions& definitions) {
    std::vector<Kind> kinds;
    for_each_term(step[schema_of(step.op).parameters.front().name], [&](const Term& term) {
      if (term.is<None>()) kinds.push_back(Kind::none);
      if (term.is<Name>()) kinds.push_back(definitions(term.as<Name>().text).kind);
    });
    kinds.append_range(more);
    return kinds;
  };
}

/// A case has no functions, so a body is named, and a loop ends after a count of steps.
void declare_control_flow(Family& family) {
  const Parameter body = one_of("body", {"add", "sub", "mul", "true_divide", "squared_difference", "maximum",
                                         "minimum", "logical_and", "logical_or"});
  const Parameters operands{operand("initial"), operand("x")};
  const Parameter steps{"steps", {natural, scalar_tensor}};
  family.op("scan", {}, {{"spatial_dim", {axis}}, operand("initial"), operand("xs"), body},
            {Kind::tensor, Kind::tensor});
  family.op("scan_while", operands,
            {{"steps", {batched_tensor, scalar_tensor}},
             body,
             toggle("cond_before_body", true),
             optional("max_seq_len", {natural, scalar_tensor})},
            {Kind::tensor, Kind::tensor, Kind::dim});
  family.op("while_loop", operands, {steps, body});
  family.op("while_append", operands, {{"axis", {axis}}, steps}, with_dim());
  family.op("cond", operands, {{"pred", {mask, flag}}, body});
  family.op("tensor_array_item", {operand("source")}, {{"axis", {axis}}, {"index", {natural, scalar_tensor}}})
      .picks_entries = true;
  family.op("tensor_array_stack", {{"sources", {tensors}}}, {{"axis", {dim}}});
}

}  // namespace

void declare_state(Family family) {
  const Parameter s{"s", {structure}};
  family
      .op("mask_nested", {s},
          {{"mask", {mask}}, {"mask_value", {structure, number}}, toggle("allow_dim_extension", true)})
      .results_of = leaves_and();
  family.op("where_nested", {{"x", {structure}}, {"y", {structure}}}, {{"condition", {mask}}}).results_of =
      leaves_and();
  family.op("gather_nested", {s}, {{"indices", {batched_tensor, scalar_tensor}}}).results_of = leaves_and();
  family
      .op("masked_select_nested", {s},
          {{"mask", {mask}}, {"dims", {dims}}, out_dim(), optional("dim_map", {dim_map})})
      .results_of = leaves_and({Kind::dim, Kind::dim_map});
  family
      .op("masked_scatter_nested", {s, {"backup", {structure}}},
          {{"mask", {mask}}, {"dims", {dims}}, {"in_dim", {dim}}, {"masked_select_dim_map", {dim_map}}})
      .results_of = leaves_and();
  declare_control_flow(family);
  const Parameters assigned{operand("target", DTypes::numeric), operand("value", DTypes::numeric)};
  for (const auto* name : {"assign", "assign_add"}) family.op(name, assigned).has_gradient = false;
  family.op("assign_key", assigned, {{"axis", {axis}}, {"key", {natural}}}).has_gradient = false;
}

}  // namespace dimfuzz::ops
