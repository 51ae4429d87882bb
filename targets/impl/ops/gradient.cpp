#include "dimtag/gradient.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_gradient(Bindings& ops) {
  ops["gradient"] = [](Args c) {
    return gradient(c.tensor("y"), c.tensor("x"), {.seed = c.maybe<Operand>("seed").value_or(1)});
  };
  ops["stop_gradient"] = [](Args c) { return stop_gradient(c.tensor("source")); };
}

}  // namespace dimfuzz::impl
