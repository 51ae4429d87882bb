#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_gradient(Entries& entries) {
  BIND("gradient",
       dt::gradient(arg.tensor("y"), arg.tensor("x"), {.seed = arg.maybe<dt::Operand>("seed").value_or(1)}));
  BIND("scaled_gradient", dt::scaled_gradient(arg.tensor("source"), arg.operand("scale")));
  BIND("scaled_gradient_ext",
       dt::scaled_gradient_ext(arg.tensor("source"), {.scale = arg.operand("scale"),
                                                      .shift = arg.maybe<dt::Operand>("shift"),
                                                      .scale_shift_by_sum_over_axis = arg.maybe<dt::Dim>(
                                                          "scale_shift_by_sum_over_axis")}));
  BIND("label_smoothed_log_prob_gradient",
       dt::label_smoothed_log_prob_gradient(arg.tensor("log_prob"), arg.operand("smoothing"),
                                            {.axis = arg.maybe<dt::Dim>("axis"),
                                             .exclude_labels = arg.get<std::vector<Int>>("exclude_labels")}));
  BIND("stop_gradient", dt::stop_gradient(arg.tensor("source")));
}

}  // namespace dimfuzz::impl
