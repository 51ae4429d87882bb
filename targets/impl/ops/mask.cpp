#include "dimtag/mask.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_mask(Bindings& ops) {
  ops["range_over_dim"] = [](Args c) {
    return range_over_dim(c.dim("dim"), c.maybe<dimtag::DType>("dtype"));
  };
  ops["sequence_mask"] = [](Args c) { return sequence_mask(c.dims("dims")); };
  ops["range_over_dim_strided"] = [](Args c) {
    return range_over_dim_strided(c.dim("dim"),
                                  {.stride = c.get<IntOrTensor>("stride"),
                                   .out_dim = c.out_dim(),
                                   .dtype = c.maybe<dimtag::DType>("dtype").value_or(at::kInt)});
  };
  ops["range_over_merged_dims"] = [](Args c) {
    return range_over_merged_dims(c.dims("dims"), c.maybe<dimtag::DType>("dtype").value_or(at::kInt));
  };
  ops["num_elements_of_shape"] = [](Args c) {
    return num_elements_of_shape(c.dims("dims"), c.flag("use_mask"));
  };
  ops["copy_masked"] = [](Args c) {
    return copy_masked(c.tensor("source"), c.operand("mask_value"), c.maybe<Dims>("dims"));
  };
}

}  // namespace dimfuzz::impl
