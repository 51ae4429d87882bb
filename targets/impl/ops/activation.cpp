#include "dimtag/activation.hpp"

#include "targets/impl/ops.hpp"

namespace dimfuzz::impl {

using namespace dimtag;

namespace {

using Function = Tensor (*)(const Tensor&);

const std::map<std::string_view, Function>& functions() {
  static const std::map<std::string_view, Function> by_name{{"identity", identity},
                                                            {"square", square},
                                                            {"abs", abs},
                                                            {"exp", exp},
                                                            {"expm1", expm1},
                                                            {"log", log},
                                                            {"log1p", log1p},
                                                            {"sqrt", sqrt},
                                                            {"rsqrt", rsqrt},
                                                            {"sin", sin},
                                                            {"cos", cos},
                                                            {"tanh", tanh},
                                                            {"ceil", ceil},
                                                            {"floor", floor},
                                                            {"round", round},
                                                            {"sigmoid", sigmoid},
                                                            {"log_sigmoid", log_sigmoid},
                                                            {"relu", relu},
                                                            {"relu_square", relu_square},
                                                            {"elu", elu},
                                                            {"selu", selu},
                                                            {"silu", silu},
                                                            {"swish", silu},
                                                            {"gelu", gelu}};
  return by_name;
}

}  // namespace

void bind_activation(Bindings& ops) {
  for (const auto& [name, function] : functions()) {
    const std::string_view operand = function == identity || function == relu_square ? "x" : "a";
    ops[name] = [function, operand](Args c) { return function(c.tensor(operand)); };
  }
  ops["safe_log"] = [](Args c) { return safe_log(c.tensor("a"), c.maybe<double>("eps")); };
  ops["gating"] = [](Args c) {
    return gating(c.tensor("x"), {.axis = c.maybe<Dim>("axis"),
                                  .gate_func = c.choice("gate_func", functions()),
                                  .act_func = c.choice("act_func", functions()),
                                  .out_dim = c.out_dim()});
  };
}

}  // namespace dimfuzz::impl
