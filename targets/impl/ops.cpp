// One entry for each op: its arguments go to the function of the same name.
#include "targets/impl/ops.hpp"

#include "targets/impl/literal.hpp"

namespace dimfuzz::impl {
namespace {

using namespace dimtag;
using Args = const Call&;

Binding arithmetic(Dim (*op)(const DimOrInt&, const DimOrInt&)) {
  return [op](Args c) { return op(c.get<DimOrInt>("a"), c.get<DimOrInt>("b")); };
}

Binding unary(Tensor (*op)(const Tensor&)) {
  return [op](Args c) { return op(c.tensor("a")); };
}

Binding binary(Tensor (*op)(const Operand&, const Operand&)) {
  return [op](Args c) { return op(c.operand("a"), c.operand("b")); };
}

Binding folding(Tensor (*op)(const Operand&, const Operand&, const std::vector<Operand>&)) {
  return [op](Args c) {
    return op(c.operand("a"), c.operand("b"), c.get<std::vector<Operand>>("other_tensors"));
  };
}

template <class Kind>
Binding by_kind(Tensor (*op)(const Operand&, Kind, const Operand&, const BroadcastOptions&)) {
  return [op](Args c) {
    return op(c.operand("a"), c.get<Kind>("kind"), c.operand("b"),
              {.allow_broadcast_all_sources = c.maybe<bool>("allow_broadcast_all_sources").value_or(false),
               .dim_order = c.dims("dim_order")});
  };
}

template <class Kind>
Binding by_kind(Tensor (*op)(const Operand&, Kind, const Operand&, const Dims&)) {
  return
      [op](Args c) { return op(c.operand("a"), c.get<Kind>("kind"), c.operand("b"), c.dims("dim_order")); };
}

Binding reduction(Tensor (*op)(const Tensor&, const ReduceOptions&)) {
  return [op](Args c) {
    return op(c.tensor("source"), {.axes = c.dims("axis"), .use_mask = c.flag("use_mask")});
  };
}

Binding along_axis(Tensor (*op)(const Tensor&, const AxisOptions&), std::string_view source) {
  return [op, source](Args c) {
    return op(c.tensor(source), {.axis = c.dim("axis"), .use_mask = c.flag("use_mask")});
  };
}

bool handle_dynamic_dims(Args c) { return c.maybe<bool>("handle_dynamic_dims").value_or(true); }
dimtag::DType float_dtype(Args c) { return c.maybe<dimtag::DType>("dtype").value_or(at::kFloat); }

}  // namespace

const std::map<std::string_view, Binding>& bindings() {
  // clang-format off
  static const std::map<std::string_view, Binding> table{
      {"dim", make_dim},
      {"tensor", make_tensor},

      {"size_of", [](Args c) { return size_of(c.dim("dim")); }},
      {"dim_add", arithmetic(dimtag::operator+)},
      {"dim_sub", arithmetic(dimtag::operator-)},
      {"dim_mul", arithmetic(dimtag::operator*)},
      {"dim_floordiv", arithmetic(dim_floordiv)},
      {"dim_ceildiv", arithmetic(dim_ceildiv)},

      {"add", binary(add)},
      {"sub", binary(sub)},
      {"mul", binary(mul)},
      {"true_divide", binary(true_divide)},
      {"floor_divide", binary(floor_divide)},
      {"ceil_divide", binary(ceil_divide)},
      {"mod", binary(mod)},
      {"pow", binary(pow)},
      {"squared_difference", binary(squared_difference)},
      {"logical_and", binary(logical_and)},
      {"logical_or", binary(logical_or)},
      {"equal", binary(equal)},
      {"not_equal", binary(not_equal)},
      {"less", binary(less)},
      {"less_equal", binary(less_equal)},
      {"greater", binary(greater)},
      {"greater_equal", binary(greater_equal)},
      {"maximum", folding(maximum)},
      {"minimum", folding(minimum)},
      {"neg", unary(neg)},
      {"reciprocal", unary(reciprocal)},
      {"logical_not", unary(logical_not)},
      {"combine", by_kind(combine)},
      {"compare", by_kind(compare)},
      {"combine_bc", by_kind(combine_bc)},
      {"compare_bc", by_kind(compare_bc)},
      {"where", [](Args c) { return where(c.tensor("cond"), c.operand("true_"), c.operand("false_"), {
          .allow_broadcast_all_sources = c.flag("allow_broadcast_all_sources")}); }},
      {"cast", [](Args c) { return cast(c.tensor("tensor"), c.get<dimtag::DType>("dtype")); }},

      {"reduce_sum", reduction(reduce_sum)},
      {"reduce_mean", reduction(reduce_mean)},
      {"reduce_max", reduction(reduce_max)},
      {"reduce_min", reduction(reduce_min)},
      {"reduce_any", reduction(reduce_any)},
      {"reduce_all", reduction(reduce_all)},
      {"reduce_argmax", along_axis(reduce_argmax, "source")},
      {"softmax", along_axis(softmax, "a")},
      {"matmul", [](Args c) { return matmul(c.tensor("a"), c.tensor("b"), {
          .axes = c.dims("reduce"), .use_mask = c.flag("use_mask")}); }},

      {"pad", [](Args c) { return pad(c.tensor("source"), {
          .axes = c.dims("axes"), .padding = c.get<std::vector<Padding>>("padding"),
          .out_dims = c.maybe<Dims>("out_dims"), .mode = c.get<PadMode>("mode"),
          .value = c.maybe<Operand>("value"), .handle_dynamic_dims = handle_dynamic_dims(c)}); }},
      {"concat", [](Args c) { return concat(c.get<std::vector<TensorAndDim>>("sources"), {
          .allow_broadcast = c.flag("allow_broadcast"), .out_dim = c.out_dim(),
          .handle_dynamic_dims = handle_dynamic_dims(c)}); }},
      {"merge_dims", [](Args c) { return merge_dims(c.tensor("source"), {
          .dims = c.dims("dims"), .out_dim = c.out_dim()}); }},
      {"split_dims", [](Args c) { return split_dims(c.tensor("source"), {
          .axis = c.dim("axis"), .dims = c.dims("dims")}); }},
      {"replace_dim", [](Args c) { return replace_dim(c.tensor("source"), {
          .in_dim = c.dim("in_dim"), .out_dim = c.out_dim()}); }},
      {"replace_dim_v2", [](Args c) { return replace_dim_v2(c.tensor("source"), {
          .in_dim = c.dim("in_dim"), .out_dim = c.dim("out_dim"), .allow_expand = c.flag("allow_expand"),
          .allow_shrink = c.flag("allow_shrink")}); }},

      {"gather", [](Args c) { return gather(c.tensor("source"), {
          .indices = c.get<IntOrTensor>("indices"), .axis = c.maybe<Dim>("axis"),
          .clip_to_valid = c.flag("clip_to_valid")}); }},
      {"slice", [](Args c) { return slice(c.tensor("source"), {
          .axis = c.dim("axis"), .start = c.maybe<Amount>("start"), .end = c.maybe<Amount>("end"),
          .step = c.maybe<Amount>("step"), .size = c.maybe<Amount>("size"), .out_dim = c.out_dim()}); }},

      {"range_over_dim", [](Args c) { return range_over_dim(c.dim("dim"), c.maybe<dimtag::DType>("dtype")); }},
      {"sequence_mask", [](Args c) { return sequence_mask(c.dims("dims")); }},
      {"masked_select", [](Args c) { return masked_select(c.tensor("tensor"), {
          .mask = c.tensor("mask"), .dims = c.dims("dims"), .out_dim = c.out_dim()}); }},
      {"masked_scatter", [](Args c) { return masked_scatter(c.tensor("source"), {
          .mask = c.tensor("mask"), .dims = c.dims("dims"), .in_dim = c.dim("in_dim"),
          .backup = c.maybe<Tensor>("backup")}); }},

      {"relative_positional_encoding", [](Args c) { return relative_positional_encoding({
          .query_spatial_dim = c.get<SpatialDim>("query_spatial_dim"),
          .key_value_spatial_dim = c.dim("key_value_spatial_dim"), .feat_dim = c.dim("feat_dim"),
          .query_offset = c.get<std::int64_t>("query_offset"), .dtype = float_dtype(c)}); }},
      {"sinusoidal_positional_encoding", [](Args c) { return sinusoidal_positional_encoding({
          .spatial_dim = c.get<SpatialDim>("spatial_dim"), .feat_dim = c.dim("feat_dim"),
          .offset = c.maybe<IntOrTensor>("offset"), .base = c.get<double>("base"),
          .dtype = float_dtype(c)}); }},
  };
  // clang-format on
  return table;
}

}  // namespace dimfuzz::impl
