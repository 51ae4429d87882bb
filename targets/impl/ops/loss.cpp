#include "dimtag/loss.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_loss(Bindings& ops) {
  ops["cross_entropy"] = [](Args c) {
    using enum EstimatedType;
    const auto type = c.choice<EstimatedType>(
        "estimated_type", {{"logits", logits}, {"log-probs", log_probs}, {"probs", probs}});
    return cross_entropy(c.tensor("estimated"),
                         {.target = c.tensor("target"), .axis = c.dim("axis"), .estimated_type = type});
  };
  ops["label_smoothing"] = [](Args c) {
    return label_smoothing(c.tensor("prob"), c.operand("smoothing"), c.maybe<Dim>("axis"));
  };
  ops["ctc_loss"] = [](Args c) {
    return ctc_loss(c.tensor("logits"), {.targets = c.tensor("targets"),
                                         .input_spatial_dim = c.dim("input_spatial_dim"),
                                         .targets_spatial_dim = c.dim("targets_spatial_dim"),
                                         .blank_index = c.get<std::int64_t>("blank_index"),
                                         .logits_normalized = c.flag("logits_normalized"),
                                         .max_approx = c.flag("max_approx"),
                                         .label_loop = c.flag("label_loop")});
  };
  ops["ctc_greedy_decode"] = [](Args c) {
    return ctc_greedy_decode(c.tensor("logits"), {.in_spatial_dim = c.dim("in_spatial_dim"),
                                                  .blank_index = c.get<std::int64_t>("blank_index"),
                                                  .out_spatial_dim = c.maybe<Dim>("out_spatial_dim"),
                                                  .target_dim = c.maybe<Dim>("target_dim"),
                                                  .wb_target_dim = c.maybe<Dim>("wb_target_dim")});
  };
  ops["edit_distance"] = [](Args c) {
    return edit_distance({c.tensor("a"), c.dim("a_spatial_dim")}, {c.tensor("b"), c.dim("b_spatial_dim")},
                         c.get<dimtag::DType>("dtype"));
  };
}

}  // namespace dimfuzz::impl
