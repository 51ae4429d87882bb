// `stable=False` and `sorted=False` only allow other orders. The library has no use for that.
#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_order(Entries& entries) {
  BIND("sort",
       dt::sort(arg.tensor("source"), {.axis = arg.dim("axis"), .descending = arg.flag("descending")}));
  BIND_RETURNING(Returns::list_between_fields, "top_k",
                 dt::top_k(arg.tensor("source"), {.axes = arg.dims("axis"),
                                                  .k = arg.maybe<IntOrTensor>("k"),
                                                  .k_dim = arg.maybe<dt::Dim>("k_dim")}));
  BIND("top_k_mask",
       dt::top_k_mask(arg.tensor("values"), {.axis = arg.dim("axis"), .k = arg.get<IntOrTensor>("k")}));
  BIND("top_p_mask",
       dt::top_p_mask(arg.tensor("probs"), {.axis = arg.dim("axis"),
                                            .p = arg.operand("p"),
                                            .one_more = arg.flag("one_more"),
                                            .min_tokens_to_keep = arg.get<Int>("min_tokens_to_keep")}));
  PART(
      search_side, dt::SearchSide,
      arg.choice<dt::SearchSide>("side", {{"left", dt::SearchSide::left}, {"right", dt::SearchSide::right}}));
  BIND("search_sorted", dt::search_sorted(arg.tensor("sorted_seq"), arg.tensor("values"),
                                          {.axis = arg.dim("axis"),
                                           .side = search_side(arg),
                                           .out_dtype = arg.get<dt::DType>("out_dtype")}));
}

}  // namespace dimfuzz::impl
