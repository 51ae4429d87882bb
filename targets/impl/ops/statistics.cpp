#include "dimtag/statistics.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_statistics(Bindings& ops) {
  ops["moments"] = [](Args c) {
    const auto [mean, variance] = moments(
        c.tensor("x"),
        {.axes = c.dims("axis"), .use_mask = c.flag("use_mask"), .correction = c.operand("correction")});
    return std::vector<Value>{mean, variance};
  };
  ops["normalize"] = [](Args c) {
    return normalize(c.tensor("a"), {.axes = c.dims("axis"), .epsilon = c.get<double>("epsilon")});
  };
}

}  // namespace dimfuzz::impl
