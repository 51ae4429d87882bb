#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_statistics(Entries& entries) {
  BIND("moments", dt::moments(arg.tensor("x"), {.axes = arg.dims("axis"),
                                                .use_mask = arg.flag("use_mask"),
                                                .correction = arg.operand("correction"),
                                                .compute_dtype = arg.maybe<dt::DType>("compute_dtype")}));
  BIND("normalize",
       dt::normalize(arg.tensor("a"), {.axes = arg.dims("axis"), .epsilon = arg.get<double>("epsilon")}));
}

}  // namespace dimfuzz::impl
