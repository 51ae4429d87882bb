#include "dimtag/state.hpp"

#include "dimtag/elementwise.hpp"
#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

Structure structure_of(Args c, const Term& term) {
  if (term.is<None>()) return {};
  if (term.is<Name>()) {
    if (const auto* tensor = std::get_if<Tensor>(&c.value(term))) return {*tensor};
    if (const auto* dim = std::get_if<Dim>(&c.value(term))) return {*dim};
    return {};  // a None that an earlier call returned
  }
  Structure::List items;
  for (const Term& item : term.as<Term::List>()) items.push_back(structure_of(c, item));
  return {std::move(items)};
}

Structure structure(Args c, std::string_view parameter) { return structure_of(c, c.step()[parameter]); }

/// Depth first.
std::vector<Value> leaves_of(const Structure& structure) {
  if (const auto* tensor = std::get_if<Tensor>(&structure.content)) return {*tensor};
  if (const auto* dim = std::get_if<Dim>(&structure.content)) return {*dim};
  const auto* items = std::get_if<Structure::List>(&structure.content);
  if (items == nullptr) return {Handle{}};
  std::vector<Value> leaves;
  for (const Structure& item : *items) leaves.append_range(leaves_of(item));
  return leaves;
}

std::variant<Structure, Operand> mask_value_of(Args c) {
  const Term& term = c.step()["mask_value"];
  const bool is_dim = term.is<Name>() && std::holds_alternative<Dim>(c.value(term));
  if (is_dim || term.is<None>() || term.is<Term::List>()) return structure_of(c, term);
  return c.read<Operand>(term);
}

Results bound_scan(Args c) {
  using enum Combination;
  const auto kind = c.choice<Combination>("body", {{"add", add},
                                                   {"sub", sub},
                                                   {"mul", mul},
                                                   {"true_divide", true_divide},
                                                   {"squared_difference", squared_difference},
                                                   {"maximum", maximum},
                                                   {"minimum", minimum},
                                                   {"logical_and", logical_and},
                                                   {"logical_or", logical_or}});
  const auto body = [kind](const Tensor& state, const Tensor& x) { return combine(state, kind, x); };
  const auto [states, last] = scan(
      c.tensor("xs"), {.spatial_dim = c.dim("spatial_dim"), .initial = c.tensor("initial"), .body = body});
  return std::vector<Value>{states, last};
}

}  // namespace

void bind_state(Bindings& ops) {
  ops["gather_nested"] = [](Args c) {
    return leaves_of(gather_nested(structure(c, "s"), c.tensor("indices")));
  };
  ops["mask_nested"] = [](Args c) {
    return leaves_of(mask_nested(structure(c, "s"), {.mask = c.tensor("mask"),
                                                     .mask_value = mask_value_of(c),
                                                     .allow_dim_extension = c.flag("allow_dim_extension")}));
  };
  ops["masked_select_nested"] = [](Args c) {
    NestedSelectOptions options{.mask = c.tensor("mask"), .dims = c.dims("dims"), .out_dim = c.out_dim()};
    if (!c.step()["dim_map"].is<None>()) options.dim_map = c.content<DimMap>("dim_map");
    const auto [selected, dim, dim_map] = masked_select_nested(structure(c, "s"), options);
    std::vector<Value> results = leaves_of(selected);
    results.insert(results.end(), {dim, Handle{dim_map}});
    return results;
  };
  ops["masked_scatter_nested"] = [](Args c) {
    return leaves_of(
        masked_scatter_nested(structure(c, "s"), {.backup = structure(c, "backup"),
                                                  .mask = c.tensor("mask"),
                                                  .dims = c.dims("dims"),
                                                  .in_dim = c.dim("in_dim"),
                                                  .dim_map = c.content<DimMap>("masked_select_dim_map")}));
  };
  ops["scan"] = bound_scan;
}

}  // namespace dimfuzz::impl
