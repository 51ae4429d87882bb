#include "dimtag/index.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

ScatterMode scatter_mode(Args c) {
  using enum ScatterMode;
  return c.choice<ScatterMode>("mode", {{"sum", sum},
                                        {"max", max},
                                        {"min", min},
                                        {"mean", mean},
                                        {"logsumexp", logsumexp},
                                        {"logmeanexp", logmeanexp},
                                        {"argmax", argmax}});
}

Tensor scatter_in(Args c, ScatterMode mode, std::string_view fill = "fill_value", bool use_mask = true) {
  return scatter(c.tensor("source"), {.indices = c.tensor("indices"),
                                      .indices_dims = c.dims("indices_dim"),
                                      .mode = mode,
                                      .fill_value = c.maybe<Operand>(fill),
                                      .out_dims = c.maybe<Dims>("out_dim"),
                                      .use_mask = use_mask});
}

}  // namespace

void bind_index(Bindings& ops) {
  ops["gather"] = [](Args c) {
    return gather(c.tensor("source"), {.indices = c.get<IntOrTensor>("indices"),
                                       .axis = c.maybe<Dim>("axis"),
                                       .clip_to_valid = c.flag("clip_to_valid")});
  };
  ops["slice"] = [](Args c) {
    return slice(c.tensor("source"), {.axis = c.dim("axis"),
                                      .start = c.maybe<Amount>("start"),
                                      .end = c.maybe<Amount>("end"),
                                      .step = c.maybe<Amount>("step"),
                                      .size = c.maybe<Amount>("size"),
                                      .out_dim = c.out_dim()});
  };
  ops["scatter"] = [](Args c) {
    return scatter_in(c, scatter_mode(c), "fill_value", c.maybe<bool>("use_mask").value_or(true));
  };
  ops["scatter_mean"] = [](Args c) { return scatter_in(c, ScatterMode::mean); };
  ops["scatter_logsumexp"] = [](Args c) { return scatter_in(c, ScatterMode::logsumexp); };
  ops["scatter_logmeanexp"] = [](Args c) { return scatter_in(c, ScatterMode::logmeanexp); };
  ops["scatter_argmax"] = [](Args c) { return scatter_in(c, ScatterMode::argmax, "invalid_idx"); };
  ops["one_hot"] = [](Args c) { return one_hot(c.tensor("source")); };
  ops["sparse_to_dense"] = [](Args c) {
    return sparse_to_dense(c.get<IntOrTensor>("labels"), {.label_value = c.operand("label_value"),
                                                          .other_value = c.operand("other_value"),
                                                          .axis = c.maybe<Dim>("axis")});
  };
}

}  // namespace dimfuzz::impl
