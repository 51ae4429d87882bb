#include "dimtag/shape.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

PadMode pad_mode(Args c) {
  using enum PadMode;
  return c.choice<PadMode>(
      "mode",
      {{"constant", constant}, {"reflect", reflect}, {"replicate", replicate}, {"circular", circular}});
}

bool handle_dynamic_dims(Args c) { return c.maybe<bool>("handle_dynamic_dims").value_or(true); }

std::vector<Padding> padding(Args c) {
  std::vector<Padding> amounts;
  for (const auto& [left, right] : c.get<std::vector<std::pair<Amount, Amount>>>("padding"))
    amounts.emplace_back(left, right);
  return amounts;
}

Results each_of(const std::vector<Tensor>& tensors) {
  return std::vector<Value>(tensors.begin(), tensors.end());
}

}  // namespace

void bind_shape(Bindings& ops) {
  ops["pad"] = [](Args c) {
    return pad(c.tensor("source"), {.axes = c.dims("axes"),
                                    .padding = padding(c),
                                    .out_dims = c.maybe<Dims>("out_dims"),
                                    .mode = pad_mode(c),
                                    .value = c.maybe<Operand>("value"),
                                    .handle_dynamic_dims = handle_dynamic_dims(c)});
  };
  ops["concat"] = [](Args c) {
    return concat(c.get<std::vector<TensorAndDim>>("sources"),
                  {.allow_broadcast = c.flag("allow_broadcast"),
                   .out_dim = c.out_dim(),
                   .handle_dynamic_dims = handle_dynamic_dims(c)});
  };
  ops["concat_features"] = [](Args c) {
    return concat_features(c.get<std::vector<Tensor>>("sources"),
                           {.allow_broadcast = c.flag("allow_broadcast")});
  };
  ops["merge_dims"] = [](Args c) {
    return merge_dims(c.tensor("source"), {.dims = c.dims("dims"), .out_dim = c.out_dim()});
  };
  ops["split_dims"] = [](Args c) {
    return split_dims(c.tensor("source"), {.axis = c.dim("axis"),
                                           .dims = c.dims("dims"),
                                           .pad_to_multiples = c.maybe<bool>("pad_to_multiples"),
                                           .pad_value = c.maybe<Operand>("pad_value")});
  };
  ops["reshape"] = [](Args c) { return reshape(c.tensor("source"), c.dims("in_dims"), c.dims("out_dims")); };
  ops["split"] = [](Args c) {
    return each_of(split(c.tensor("source"), {.axis = c.dim("axis"), .out_dims = c.dims("out_dims")}));
  };
  ops["stack"] = [](Args c) { return stack(c.get<std::vector<Tensor>>("sources"), c.out_dim()); };
  ops["unstack"] = [](Args c) { return each_of(unstack(c.tensor("source"), c.dim("axis"))); };
  ops["expand_dim"] = [](Args c) { return expand_dim(c.tensor("source"), c.dim("dim")); };
  ops["expand_dims"] = [](Args c) { return expand_dims(c.tensor("source"), c.dims("dims")); };
  ops["squeeze"] = [](Args c) { return squeeze(c.tensor("source"), c.dim("axis")); };
  ops["replace_dim"] = [](Args c) {
    return replace_dim(c.tensor("source"), {.in_dim = c.dim("in_dim"), .out_dim = c.out_dim()});
  };
  ops["replace_dim_v2"] = [](Args c) {
    return replace_dim_v2(c.tensor("source"), {.in_dim = c.dim("in_dim"),
                                               .out_dim = c.dim("out_dim"),
                                               .allow_expand = c.flag("allow_expand"),
                                               .allow_shrink = c.flag("allow_shrink")});
  };
}

}  // namespace dimfuzz::impl
