#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_loss(Entries& entries) {
  PART(estimated_type, dt::EstimatedType,
       arg.choice<dt::EstimatedType>("estimated_type", {{"logits", dt::EstimatedType::logits},
                                                        {"log-probs", dt::EstimatedType::log_probs},
                                                        {"probs", dt::EstimatedType::probs}}));
  BIND("cross_entropy", dt::cross_entropy(arg.tensor("estimated"), {.target = arg.tensor("target"),
                                                                    .axis = arg.dim("axis"),
                                                                    .estimated_type = estimated_type(arg)}));
  BIND("label_smoothing",
       dt::label_smoothing(arg.tensor("prob"), arg.operand("smoothing"), arg.maybe<dt::Dim>("axis")));
  BIND("ctc_loss", dt::ctc_loss(arg.tensor("logits"), {.targets = arg.tensor("targets"),
                                                       .input_spatial_dim = arg.dim("input_spatial_dim"),
                                                       .targets_spatial_dim = arg.dim("targets_spatial_dim"),
                                                       .blank_index = arg.get<Int>("blank_index"),
                                                       .logits_normalized = arg.flag("logits_normalized"),
                                                       .max_approx = arg.flag("max_approx"),
                                                       .label_loop = arg.flag("label_loop")}));
  BIND("ctc_greedy_decode",
       dt::ctc_greedy_decode(arg.tensor("logits"), {.in_spatial_dim = arg.dim("in_spatial_dim"),
                                                    .blank_index = arg.get<Int>("blank_index"),
                                                    .out_spatial_dim = arg.maybe<dt::Dim>("out_spatial_dim"),
                                                    .target_dim = arg.maybe<dt::Dim>("target_dim"),
                                                    .wb_target_dim = arg.maybe<dt::Dim>("wb_target_dim")}));
  BIND("edit_distance",
       dt::edit_distance({arg.tensor("a"), arg.dim("a_spatial_dim")},
                         {arg.tensor("b"), arg.dim("b_spatial_dim")}, arg.get<dt::DType>("dtype")));
  PART(duration_options, dt::DurationOptions,
       {.path_spatial_dim = arg.dim("path_spatial_dim"),
        .blank_index = arg.get<Int>("blank_index"),
        .targets_spatial_dim = arg.maybe<dt::Dim>("targets_spatial_dim"),
        .out_spatial_dim = arg.maybe<dt::Dim>("out_spatial_dim")});
  BIND("ctc_durations_from_path", dt::ctc_durations_from_path(arg.tensor("path"), duration_options(arg)));
  BIND("ctc_no_label_loop_blank_durations_from_path",
       dt::ctc_blank_durations_from_path(arg.tensor("path"), duration_options(arg)));
}

}  // namespace dimfuzz::impl
