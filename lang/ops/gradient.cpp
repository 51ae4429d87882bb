#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_gradient(Family family) {
  const DTypes floats = DTypes::floating;
  family
      .op("gradient", {operand("y", floats), operand("x", floats)},
          {optional("seed", {tensor, number}, floats)})
      .has_gradient = false;
  const Parameter scale{.name = "scale", .forms = {real, negative, fraction, tensor}, .dtypes = floats};
  family.op("scaled_gradient", {operand("source", floats), scale});
  family.op("scaled_gradient_ext", {operand("source", floats)},
            {scale, optional("shift", {fraction, negative, tensor}, floats),
             optional("scale_shift_by_sum_over_axis", {axis})});
  family.op(
      "label_smoothed_log_prob_gradient",
      {operand("log_prob", floats), {.name = "smoothing", .forms = {fraction, tensor}, .dtypes = floats}},
      {optional("axis", {axis}), optional("exclude_labels", {ints})});
  family.op("stop_gradient", {operand("source")}).has_gradient = false;
}

}  // namespace dimfuzz::ops
