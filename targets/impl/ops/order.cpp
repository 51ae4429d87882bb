#include "dimtag/order.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

// `stable=False` and `sorted=False` only allow other orders. The library has no use for that.
void bind_order(Bindings& ops) {
  ops["sort"] = [](Args c) {
    const Sorted sorted =
        sort(c.tensor("source"), {.axis = c.dim("axis"), .descending = c.flag("descending")});
    return std::vector<Value>{sorted.values, sorted.indices, sorted.dim};
  };
  ops["top_k"] = [](Args c) {
    const TopK top =
        top_k(c.tensor("source"),
              {.axes = c.dims("axis"), .k = c.maybe<KeepCount>("k"), .k_dim = c.maybe<Dim>("k_dim")});
    std::vector<Value> results{top.values};
    results.append_range(top.indices);
    results.emplace_back(top.dim);
    return results;
  };
  ops["top_k_mask"] = [](Args c) {
    return top_k_mask(c.tensor("values"), {.axis = c.dim("axis"), .k = c.get<KeepCount>("k")});
  };
  ops["top_p_mask"] = [](Args c) {
    return top_p_mask(c.tensor("probs"), {.axis = c.dim("axis"),
                                          .p = c.operand("p"),
                                          .one_more = c.flag("one_more"),
                                          .min_tokens_to_keep = c.get<std::int64_t>("min_tokens_to_keep")});
  };
  ops["search_sorted"] = [](Args c) {
    return search_sorted(
        c.tensor("sorted_seq"), c.tensor("values"),
        {.axis = c.dim("axis"),
         .side = c.choice<SearchSide>("side", {{"left", SearchSide::left}, {"right", SearchSide::right}}),
         .out_dtype = c.get<dimtag::DType>("out_dtype")});
  };
}

}  // namespace dimfuzz::impl
