#include "dimtag/elementwise.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

Combination combination(Args c) {
  using enum Combination;
  return c.choice<Combination>("kind", {{"add", add},
                                        {"+", add},
                                        {"sub", sub},
                                        {"-", sub},
                                        {"mul", mul},
                                        {"*", mul},
                                        {"truediv", true_divide},
                                        {"/", true_divide},
                                        {"floordiv", floor_divide},
                                        {"//", floor_divide},
                                        {"mod", mod},
                                        {"%", mod},
                                        {"pow", pow},
                                        {"**", pow},
                                        {"maximum", maximum},
                                        {"max", maximum},
                                        {"minimum", minimum},
                                        {"min", minimum},
                                        {"squared_difference", squared_difference},
                                        {"logaddexp", log_add_exp},
                                        {"logical_and", logical_and},
                                        {"logical_or", logical_or}});
}

Comparison comparison(Args c) {
  using enum Comparison;
  return c.choice<Comparison>("kind", {{"equal", equal},
                                       {"==", equal},
                                       {"not_equal", not_equal},
                                       {"!=", not_equal},
                                       {"less", less},
                                       {"<", less},
                                       {"less_equal", less_equal},
                                       {"<=", less_equal},
                                       {"greater", greater},
                                       {">", greater},
                                       {"greater_equal", greater_equal},
                                       {">=", greater_equal}});
}

BroadcastOptions broadcasting(Args c) {
  return {.allow_broadcast_all_sources = c.flag("allow_broadcast_all_sources")};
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
Binding by_kind(Tensor (*op)(const Operand&, Kind, const Operand&, const BroadcastOptions&),
                Kind (*kind)(Args)) {
  return [=](Args c) {
    return op(c.operand("a"), kind(c), c.operand("b"),
              {.allow_broadcast_all_sources = c.maybe<bool>("allow_broadcast_all_sources").value_or(false),
               .dim_order = c.dims("dim_order")});
  };
}

template <class Kind>
Binding by_kind(Tensor (*op)(const Operand&, Kind, const Operand&, const Dims&), Kind (*kind)(Args)) {
  return [=](Args c) { return op(c.operand("a"), kind(c), c.operand("b"), c.dims("dim_order")); };
}

}  // namespace

void bind_elementwise(Bindings& ops) {
  ops["add"] = binary(add);
  ops["sub"] = binary(sub);
  ops["mul"] = binary(mul);
  ops["true_divide"] = binary(true_divide);
  ops["floor_divide"] = binary(floor_divide);
  ops["ceil_divide"] = binary(ceil_divide);
  ops["mod"] = binary(mod);
  ops["pow"] = binary(pow);
  ops["squared_difference"] = binary(squared_difference);
  ops["log_add_exp"] = binary(log_add_exp);
  ops["logical_and"] = binary(logical_and);
  ops["logical_or"] = binary(logical_or);
  ops["opt_logical_and"] = binary(opt_logical_and);
  ops["opt_logical_or"] = binary(opt_logical_or);
  ops["equal"] = binary(equal);
  ops["not_equal"] = binary(not_equal);
  ops["less"] = binary(less);
  ops["less_equal"] = binary(less_equal);
  ops["greater"] = binary(greater);
  ops["greater_equal"] = binary(greater_equal);
  ops["maximum"] = folding(maximum);
  ops["minimum"] = folding(minimum);
  ops["neg"] = unary(neg);
  ops["reciprocal"] = unary(reciprocal);
  ops["logical_not"] = unary(logical_not);
  ops["is_finite"] = unary(is_finite);
  ops["is_infinite"] = unary(is_infinite);
  ops["is_neg_infinite"] = unary(is_neg_infinite);
  ops["combine"] = by_kind(combine, combination);
  ops["compare"] = by_kind(compare, comparison);
  ops["combine_bc"] = by_kind(combine_bc, combination);
  ops["compare_bc"] = by_kind(compare_bc, comparison);
  ops["where"] = [](Args c) {
    return where(c.tensor("cond"), c.operand("true_"), c.operand("false_"), broadcasting(c));
  };
  ops["clip_by_value"] = [](Args c) {
    return clip_by_value(c.tensor("x"), c.maybe<Operand>("clip_value_min"),
                         c.maybe<Operand>("clip_value_max"), broadcasting(c));
  };
  ops["lerp"] = [](Args c) {
    return lerp(c.tensor("start"), c.tensor("end"), c.operand("weight"), broadcasting(c));
  };
  ops["cast"] = [](Args c) { return cast(c.tensor("tensor"), c.get<dimtag::DType>("dtype")); };
}

}  // namespace dimfuzz::impl
