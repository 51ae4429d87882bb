#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_state(Entries& entries) {
  BIND("gather_nested", dt::gather_nested(arg.get<dt::Structure>("s"), arg.tensor("indices")));
  BIND("mask_nested", dt::mask_nested(arg.get<dt::Structure>("s"),
                                      {.mask = arg.tensor("mask"),
                                       .mask_value = arg.get<StructureOrOperand>("mask_value"),
                                       .allow_dim_extension = arg.flag("allow_dim_extension")}));
  BIND("where_nested",
       dt::mask_nested(arg.get<dt::Structure>("x"),
                       {.mask = arg.tensor("condition"), .mask_value = arg.get<dt::Structure>("y")}));
  BIND("masked_select_nested",
       dt::masked_select_nested(arg.get<dt::Structure>("s"),
                                {.mask = arg.tensor("mask"),
                                 .dims = arg.dims("dims"),
                                 .out_dim = arg.maybe<dt::Dim>("out_dim"),
                                 .dim_map = arg.maybe_content<dt::DimMap>("dim_map")}));
  BIND("masked_scatter_nested",
       dt::masked_scatter_nested(arg.get<dt::Structure>("s"),
                                 {.backup = arg.get<dt::Structure>("backup"),
                                  .mask = arg.tensor("mask"),
                                  .dims = arg.dims("dims"),
                                  .in_dim = arg.dim("in_dim"),
                                  .dim_map = arg.content<dt::DimMap>("masked_select_dim_map")}));

  PART(scan_body, dt::Combination,
       arg.choice<dt::Combination>("body", {{"add", dt::Combination::add},
                                            {"sub", dt::Combination::sub},
                                            {"mul", dt::Combination::mul},
                                            {"true_divide", dt::Combination::true_divide},
                                            {"squared_difference", dt::Combination::squared_difference},
                                            {"maximum", dt::Combination::maximum},
                                            {"minimum", dt::Combination::minimum},
                                            {"logical_and", dt::Combination::logical_and},
                                            {"logical_or", dt::Combination::logical_or}}));
  PART(next_state, dt::Body,
       [&](const dt::Tensor& state, const dt::Tensor& x) { return dt::combine(state, scan_body(arg), x); });
  BIND("scan", dt::scan(arg.tensor("xs"), {.spatial_dim = arg.dim("spatial_dim"),
                                           .initial = arg.tensor("initial"),
                                           .body = next_state(arg)}));
  BIND("scan_while", dt::scan_while(arg.tensor("initial"), arg.tensor("x"),
                                    {.steps = arg.tensor("steps"),
                                     .body = next_state(arg),
                                     .cond_before_body = arg.flag("cond_before_body"),
                                     .max_seq_len = arg.maybe<IntOrTensor>("max_seq_len")}));
  BIND("while_loop", dt::while_loop(arg.tensor("initial"), arg.tensor("x"),
                                    {.steps = arg.get<IntOrTensor>("steps"), .body = next_state(arg)}));
  BIND("while_append", dt::while_append(arg.tensor("initial"), arg.tensor("x"),
                                        {.axis = arg.dim("axis"), .steps = arg.get<IntOrTensor>("steps")}));
  BIND("cond", dt::cond(arg.tensor("initial"), arg.tensor("x"),
                        {.pred = arg.get<BoolOrTensor>("pred"), .body = next_state(arg)}));
  BIND("tensor_array_item", dt::gather(arg.tensor("source"), {.indices = arg.get<IntOrTensor>("index"),
                                                              .axis = arg.dim("axis"),
                                                              .clip_to_valid = true}));
  BIND("tensor_array_stack", dt::stack_along(arg.get<std::vector<dt::Tensor>>("sources"), arg.dim("axis")));

  BIND("assign", dt::stop_gradient(dt::broadcast_to(arg.tensor("value"), arg.tensor("target").dims())));
  BIND("assign_add", dt::stop_gradient(dt::add(arg.tensor("target"), arg.tensor("value"))));
  BIND("assign_key", dt::stop_gradient(dt::slice_update(
                         arg.tensor("target"), arg.tensor("value"),
                         {.axis = arg.dim("axis"), .start = dt::full({}, arg.operand("key"))})));
}

}  // namespace dimfuzz::impl
