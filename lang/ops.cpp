// The table of ops. Names, parameters and defaults are those of `returnn.frontend`.
#include <utility>

#include "lang/signature.hpp"

namespace dimfuzz {
namespace {

using enum Form;
using Parameters = std::vector<Parameter>;

/// The ops of one family. Each call of `op` takes positional parameters, keyword parameters and results.
class Family {
 public:
  Family(std::vector<Signature>& table, std::string_view name) : table_(table), name_(name) {}

  Signature& op(std::string_view name, Parameters positional, const Parameters& keywords = {},
                std::vector<Kind> results = {Kind::tensor}) {
    const std::size_t count = positional.size();
    positional.append_range(keywords);
    return table_.emplace_back(name, name_, std::move(positional), count, std::move(results));
  }

 private:
  std::vector<Signature>& table_;
  std::string_view name_;
};

Parameter operand(std::string_view name, DTypes dtypes = DTypes::any) {
  return {.name = name, .forms = {tensor}, .dtypes = dtypes};
}
Parameter operand_or_number(std::string_view name, DTypes dtypes = DTypes::any) {
  return {.name = name, .forms = {tensor, number}, .dtypes = dtypes};
}
Parameter optional(std::string_view name, std::vector<Form> forms, DTypes dtypes = DTypes::any) {
  return {.name = name, .forms = std::move(forms), .fallback = Term{}, .dtypes = dtypes};
}
Parameter one_of(std::string_view name, std::vector<std::string_view> choices,
                 std::optional<Term> fallback = std::nullopt) {
  return {.name = name, .forms = {choice}, .fallback = std::move(fallback), .choices = std::move(choices)};
}
Parameter toggle(std::string_view name, bool fallback) { return {name, {flag}, Term{fallback}}; }
Parameter rest(Parameter parameter) {
  parameter.is_rest = true;
  return parameter;
}
Parameter out_dim() { return optional("out_dim", {dim}); }
std::vector<Kind> with_dim() { return {Kind::tensor, Kind::dim}; }

void language(Family family) {
  family.op("dim", {{"size", {natural, scalar_tensor, batched_tensor}}},
            {optional("name", {text}), one_of("kind", {"batch", "spatial", "feature"}, Term{})}, {Kind::dim});
  family.op("tensor", {{"dims", {dims}}, {"dtype", {dtype}}, {"values", {values}}},
            {optional("sparse_dim", {dim}),
             optional("feature_dim", {dim}),
             toggle("requires_grad", false),
             optional("order", {dims}),
             {"pad", {number}, Term{0}},
             one_of("strides", {"contiguous", "reversed", "gapped"}, Term{"contiguous"})});
  family.op("drop", {rest({"names", {any_name}})}, {}, {});
  family.op("collect", {}, {}, {});
  family.op("expect", {{"x", {any_name}}, {"dims", {dims}}, {"values", {values}}},
            {optional("dtype", {dtype}), optional("sparse_dim", {dim}), optional("feature_dim", {dim})}, {});
  family.op("expect_refusal", {}, {}, {});
}

void dim_ops(Family family) {
  family.op("size_of", {{"dim", {dim}}});
  for (const auto* name : {"dim_add", "dim_sub", "dim_mul", "dim_floordiv", "dim_ceildiv"}) {
    family.op(name, {{"a", {dim, natural}}, {"b", {dim, natural}}}, {}, {Kind::dim});
  }
}

void elementwise(Family family) {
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

void reduce(Family family) {
  const Parameter use_mask = toggle("use_mask", true);
  for (const auto& [name, dtypes] : {std::pair{"reduce_sum", DTypes::numeric},
                                     {"reduce_mean", DTypes::floating},
                                     {"reduce_max", DTypes::numeric},
                                     {"reduce_min", DTypes::numeric},
                                     {"reduce_any", DTypes::boolean},
                                     {"reduce_all", DTypes::boolean}}) {
    family.op(name, {operand("source", dtypes)}, {{"axis", {axis, axes}}, use_mask});
  }
  family.op("reduce_argmax", {operand("source", DTypes::numeric)}, {{"axis", {axis}}, use_mask});
  family.op("softmax", {operand("a", DTypes::floating)}, {{"axis", {axis}}, use_mask});
  family.op("matmul", {operand("a", DTypes::numeric), operand("b", DTypes::numeric)},
            {{"reduce", {axis, axes}}, use_mask});
}

void shape(Family family) {
  const Parameter handle_dynamic_dims = optional("handle_dynamic_dims", {flag});
  family
      .op("pad", {operand("source")},
          {{"axes", {axes}},
           {"padding", {amounts}},
           optional("out_dims", {dims}),
           one_of("mode", {"constant", "reflect", "replicate", "circular"}, Term{"constant"}),
           optional("value", {number, tensor}),
           handle_dynamic_dims})
      .dim_per_item_of = "axes";
  family.op("concat", {rest({"sources", {tensor_and_dim}})},
            {toggle("allow_broadcast", false), out_dim(), handle_dynamic_dims}, with_dim());
  family.op("merge_dims", {operand("source")}, {{"dims", {axes}}, out_dim()}, with_dim());
  family.op("split_dims", {operand("source")}, {{"axis", {axis}}, {"dims", {dims}}});
  family.op("replace_dim", {operand("source")}, {{"in_dim", {axis}}, out_dim()}, with_dim());
  family.op(
      "replace_dim_v2", {operand("source")},
      {{"in_dim", {axis}}, {"out_dim", {dim}}, toggle("allow_expand", true), toggle("allow_shrink", true)});
}

void index(Family family) {
  family.op("gather", {operand("source")},
            {{"indices", {batched_tensor, scalar_tensor, natural}},
             optional("axis", {axis}),
             toggle("clip_to_valid", false)});
  const std::vector bound{natural, negative, scalar_tensor, batched_tensor, dim};
  family.op("slice", {operand("source")},
            {{"axis", {axis}},
             optional("start", bound),
             optional("end", bound),
             optional("step", {natural, scalar_tensor}),
             optional("size", {natural, scalar_tensor, batched_tensor, dim}),
             out_dim()},
            with_dim());
}

void masks(Family family) {
  family.op("range_over_dim", {{"dim", {dim}}}, {optional("dtype", {dtype}, DTypes::numeric)});
  family.op("sequence_mask", {{"dims", {dim, dims}}});
  family.op("masked_select", {operand("tensor")}, {{"mask", {mask}}, {"dims", {dims}}, out_dim()},
            with_dim());
  family.op("masked_scatter", {operand("source"), optional("backup", {tensor})},
            {{"mask", {mask}}, {"dims", {dims}}, {"in_dim", {axis}}});
}

void encoding(Family family) {
  const Parameter float_dtype = optional("dtype", {dtype}, DTypes::floating);
  family.op("relative_positional_encoding", {},
            {{"query_spatial_dim", {dim, single_step}},
             {"key_value_spatial_dim", {dim}},
             {"feat_dim", {dim}},
             {"query_offset", {natural, negative}, Term{0}},
             float_dtype},
            with_dim());
  family.op("sinusoidal_positional_encoding", {},
            {{"spatial_dim", {dim, single_step}},
             {"feat_dim", {dim}},
             optional("offset", {natural, negative, scalar_tensor}),
             {"base", {real}, Term{1e4}},
             float_dtype});
}

}  // namespace

std::span<const Signature> all_signatures() {
  static const std::vector<Signature> signatures = [] {
    std::vector<Signature> table;
    language({table, "language"});
    dim_ops({table, "dims"});
    elementwise({table, "elementwise"});
    reduce({table, "reduce"});
    shape({table, "shape"});
    index({table, "index"});
    masks({table, "mask"});
    encoding({table, "encoding"});
    return table;
  }();
  return signatures;
}

}  // namespace dimfuzz
