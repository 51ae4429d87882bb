#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_elementwise(Entries& entries) {
  BIND("add", dt::add(arg.operand("a"), arg.operand("b")));
  BIND("sub", dt::sub(arg.operand("a"), arg.operand("b")));
  BIND("mul", dt::mul(arg.operand("a"), arg.operand("b")));
  BIND("true_divide", dt::true_divide(arg.operand("a"), arg.operand("b")));
  BIND("floor_divide", dt::floor_divide(arg.operand("a"), arg.operand("b")));
  BIND("ceil_divide", dt::ceil_divide(arg.operand("a"), arg.operand("b")));
  BIND("mod", dt::mod(arg.operand("a"), arg.operand("b")));
  BIND("pow", dt::pow(arg.operand("a"), arg.operand("b")));
  BIND("squared_difference", dt::squared_difference(arg.operand("a"), arg.operand("b")));
  BIND("log_add_exp", dt::log_add_exp(arg.operand("a"), arg.operand("b")));
  BIND("logical_and", dt::logical_and(arg.operand("a"), arg.operand("b")));
  BIND("logical_or", dt::logical_or(arg.operand("a"), arg.operand("b")));
  BIND("opt_logical_and", dt::opt_logical_and(arg.operand("a"), arg.operand("b")));
  BIND("opt_logical_or", dt::opt_logical_or(arg.operand("a"), arg.operand("b")));
  BIND("equal", dt::equal(arg.operand("a"), arg.operand("b")));
  BIND("not_equal", dt::not_equal(arg.operand("a"), arg.operand("b")));
  BIND("less", dt::less(arg.operand("a"), arg.operand("b")));
  BIND("less_equal", dt::less_equal(arg.operand("a"), arg.operand("b")));
  BIND("greater", dt::greater(arg.operand("a"), arg.operand("b")));
  BIND("greater_equal", dt::greater_equal(arg.operand("a"), arg.operand("b")));
  BIND("maximum",
       dt::maximum(arg.operand("a"), arg.operand("b"), arg.get<std::vector<dt::Operand>>("other_tensors")));
  BIND("minimum",
       dt::minimum(arg.operand("a"), arg.operand("b"), arg.get<std::vector<dt::Operand>>("other_tensors")));
  BIND("neg", dt::neg(arg.tensor("a")));
  BIND("reciprocal", dt::reciprocal(arg.tensor("a")));
  BIND("logical_not", dt::logical_not(arg.tensor("a")));
  BIND("is_finite", dt::is_finite(arg.tensor("a")));
  BIND("is_infinite", dt::is_infinite(arg.tensor("a")));
  BIND("is_neg_infinite", dt::is_neg_infinite(arg.tensor("a")));
  BIND("cast", dt::cast(arg.tensor("tensor"), arg.get<dt::DType>("dtype")));

  PART(combination, dt::Combination,
       arg.choice<dt::Combination>("kind", {{"add", dt::Combination::add},
                                            {"+", dt::Combination::add},
                                            {"sub", dt::Combination::sub},
                                            {"-", dt::Combination::sub},
                                            {"mul", dt::Combination::mul},
                                            {"*", dt::Combination::mul},
                                            {"truediv", dt::Combination::true_divide},
                                            {"/", dt::Combination::true_divide},
                                            {"floordiv", dt::Combination::floor_divide},
                                            {"//", dt::Combination::floor_divide},
                                            {"mod", dt::Combination::mod},
                                            {"%", dt::Combination::mod},
                                            {"pow", dt::Combination::pow},
                                            {"**", dt::Combination::pow},
                                            {"maximum", dt::Combination::maximum},
                                            {"max", dt::Combination::maximum},
                                            {"minimum", dt::Combination::minimum},
                                            {"min", dt::Combination::minimum},
                                            {"squared_difference", dt::Combination::squared_difference},
                                            {"logaddexp", dt::Combination::log_add_exp},
                                            {"logical_and", dt::Combination::logical_and},
                                            {"logical_or", dt::Combination::logical_or}}));
  PART(comparison, dt::Comparison,
       arg.choice<dt::Comparison>("kind", {{"equal", dt::Comparison::equal},
                                           {"==", dt::Comparison::equal},
                                           {"not_equal", dt::Comparison::not_equal},
                                           {"!=", dt::Comparison::not_equal},
                                           {"less", dt::Comparison::less},
                                           {"<", dt::Comparison::less},
                                           {"less_equal", dt::Comparison::less_equal},
                                           {"<=", dt::Comparison::less_equal},
                                           {"greater", dt::Comparison::greater},
                                           {">", dt::Comparison::greater},
                                           {"greater_equal", dt::Comparison::greater_equal},
                                           {">=", dt::Comparison::greater_equal}}));
  PART(broadcasting_in_order, dt::BroadcastOptions,
       {.allow_broadcast_all_sources = arg.maybe<bool>("allow_broadcast_all_sources").value_or(false),
        .dim_order = arg.dims("dim_order")});
  BIND("combine",
       dt::combine(arg.operand("a"), combination(arg), arg.operand("b"), broadcasting_in_order(arg)));
  BIND("compare",
       dt::compare(arg.operand("a"), comparison(arg), arg.operand("b"), broadcasting_in_order(arg)));
  BIND("combine_bc",
       dt::combine_bc(arg.operand("a"), combination(arg), arg.operand("b"), arg.dims("dim_order")));
  BIND("compare_bc",
       dt::compare_bc(arg.operand("a"), comparison(arg), arg.operand("b"), arg.dims("dim_order")));

  PART(broadcasting, dt::BroadcastOptions,
       {.allow_broadcast_all_sources = arg.flag("allow_broadcast_all_sources")});
  BIND("where",
       dt::where(arg.tensor("cond"), arg.operand("true_"), arg.operand("false_"), broadcasting(arg)));
  BIND("clip_by_value",
       dt::clip_by_value(arg.tensor("x"), arg.get<std::optional<dt::Operand>>("clip_value_min"),
                         arg.get<std::optional<dt::Operand>>("clip_value_max"), broadcasting(arg)));
  BIND("lerp", dt::lerp(arg.tensor("start"), arg.tensor("end"), arg.operand("weight"), broadcasting(arg)));
}

}  // namespace dimfuzz::impl
