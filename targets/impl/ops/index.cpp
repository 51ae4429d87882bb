#include "dimtag/index.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

void bind_index(Bindings& ops) {
  ops["gather"] = [](Args c) {
    return gather(c.tensor("source"), {.indices = c.get<IntOrTensor>("indices"),
                                       .axis = c.maybe<Dim>("axis"),
                                       .clip_to_valid = c.flag("clip_to_valid")});
  };
  ops["slice"] = [](Args c) {
    return slice(c.tensor("source"), {.axis = c.dim("axis"),
                                      .start = c.maybe<Amount>("start"),
                                      .end = c.maybe<Amount>("end"),
                                      .step = c.maybe<Amount>("step"),
                                      .size = c.maybe<Amount>("size"),
                                      .out_dim = c.out_dim()});
  };
}

}  // namespace dimfuzz::impl
