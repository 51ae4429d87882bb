#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_gradient(Entries& entries) {
  BIND("gradient",
       dt::gradient(arg.tensor("y"), arg.tensor("x"), {.seed = arg.maybe<dt::Operand>("seed").value_or(1)}));
  BIND("scaled_gradient", dt::scaled_gradient(arg.tensor("source"), arg.get<double>("scale")));
  BIND("stop_gradient", dt::stop_gradient(arg.tensor("source")));
}

}  // namespace dimfuzz::impl
