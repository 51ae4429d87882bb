#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_mask(Entries& entries) {
  BIND("range_over_dim", dt::range_over_dim(arg.dim("dim"), arg.maybe<dt::DType>("dtype")));
  BIND("range_over_dim_strided",
       dt::range_over_dim_strided(arg.dim("dim"),
                                  {.stride = arg.get<IntOrTensor>("stride"),
                                   .out_dim = arg.maybe<dt::Dim>("out_dim"),
                                   .dtype = arg.maybe<dt::DType>("dtype").value_or(at::kInt)}));
  BIND("range_over_merged_dims",
       dt::range_over_merged_dims(arg.dims("dims"), arg.maybe<dt::DType>("dtype").value_or(at::kInt)));
  BIND("sequence_mask", dt::sequence_mask(arg.dims("dims")));
  BIND("num_elements_of_shape", dt::num_elements_of_shape(arg.dims("dims"), arg.flag("use_mask")));
  BIND("masked_fraction_of_shape", dt::masked_fraction_of_shape(arg.dims("dims"), arg.flag("inverse")));
  BIND("last_frame_position_of_dim", dt::last_frame_position_of_dim(arg.dim("dim")));
  BIND("linspace_over_dim",
       dt::linspace_over_dim(arg.dim("dim"), {.start = arg.operand("start"),
                                              .end = arg.operand("end"),
                                              .dtype = arg.maybe<dt::DType>("dtype").value_or(at::kFloat)}));
  BIND("copy_masked",
       dt::copy_masked(arg.tensor("source"), arg.operand("mask_value"), arg.maybe<dt::Dims>("dims")));
}

}  // namespace dimfuzz::impl
