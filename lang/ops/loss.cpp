#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_loss(Family family) {
  const Parameter logits = operand("logits", DTypes::floating);
  const Parameter blank_index{"blank_index", {natural}};

  family
      .op("cross_entropy", {},
          {operand("estimated", DTypes::floating),
           operand("target", DTypes::numeric),
           {"axis", {axis}},
           one_of("estimated_type", {"logits", "log-probs", "probs"})})
      .autocast = Autocast::widens;
  family.op("label_smoothing",
            {operand("prob", DTypes::numeric),
             {.name = "smoothing", .forms = {fraction, tensor}, .dtypes = DTypes::floating}},
            {optional("axis", {axis})});
  family.op("ctc_loss", {},
            {logits,
             toggle("logits_normalized", false),
             operand("targets", DTypes::integer),
             {"input_spatial_dim", {axis}},
             {"targets_spatial_dim", {dim}},
             blank_index,
             toggle("max_approx", false),
             optional("use_native_op", {flag}),
             toggle("label_loop", true)});
  family
      .op("ctc_greedy_decode", {logits},
          {{"in_spatial_dim", {axis}},
           blank_index,
           result_dims("out_spatial_dim", {dim}),
           optional("target_dim", {dim}),
           optional("wb_target_dim", {axis})},
          with_dim())
      .has_gradient = false;
  family.op("edit_distance",
            {operand("a", DTypes::integer),
             {"a_spatial_dim", {axis}},
             operand("b", DTypes::integer),
             {"b_spatial_dim", {dim}}},
            {{"dtype", {dtype}, Term{"int32"}, DTypes::integer}});
  for (const auto* name : {"ctc_durations_from_path", "ctc_no_label_loop_blank_durations_from_path"}) {
    family.op(name, {},
              {operand("path", DTypes::integer),
               {"path_spatial_dim", {axis}},
               blank_index,
               optional("targets_spatial_dim", {dim}),
               result_dims("out_spatial_dim", {dim})},
              with_dim());
  }
}

}  // namespace dimfuzz::ops
