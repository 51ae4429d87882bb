#include "targets/impl/entry.hpp"

namespace dimfuzz::impl {

void bind_activation(Entries& entries) {
  BIND("identity", dt::identity(arg.tensor("x")));
  BIND("relu_square", dt::relu_square(arg.tensor("x")));
  BIND("square", dt::square(arg.tensor("a")));
  BIND("abs", dt::abs(arg.tensor("a")));
  BIND("exp", dt::exp(arg.tensor("a")));
  BIND("expm1", dt::expm1(arg.tensor("a")));
  BIND("log", dt::log(arg.tensor("a")));
  BIND("log1p", dt::log1p(arg.tensor("a")));
  BIND("sqrt", dt::sqrt(arg.tensor("a")));
  BIND("rsqrt", dt::rsqrt(arg.tensor("a")));
  BIND("sin", dt::sin(arg.tensor("a")));
  BIND("cos", dt::cos(arg.tensor("a")));
  BIND("tanh", dt::tanh(arg.tensor("a")));
  BIND("ceil", dt::ceil(arg.tensor("a")));
  BIND("floor", dt::floor(arg.tensor("a")));
  BIND("round", dt::round(arg.tensor("a")));
  BIND("sigmoid", dt::sigmoid(arg.tensor("a")));
  BIND("log_sigmoid", dt::log_sigmoid(arg.tensor("a")));
  BIND("relu", dt::relu(arg.tensor("a")));
  BIND("elu", dt::elu(arg.tensor("a")));
  BIND("selu", dt::selu(arg.tensor("a")));
  BIND("silu", dt::silu(arg.tensor("a")));
  BIND("gelu", dt::gelu(arg.tensor("a")));
  BIND("swish", dt::silu(arg.tensor("a")));
  BIND("safe_log", dt::safe_log(arg.tensor("a"), arg.maybe<double>("eps")));

  PART(gate_func, dt::Activation,
       arg.choice<dt::Activation>("gate_func", {{"identity", dt::identity},
                                                {"sigmoid", dt::sigmoid},
                                                {"tanh", dt::tanh},
                                                {"relu", dt::relu},
                                                {"gelu", dt::gelu},
                                                {"silu", dt::silu}}));
  PART(act_func, dt::Activation,
       arg.choice<dt::Activation>("act_func", {{"identity", dt::identity},
                                               {"sigmoid", dt::sigmoid},
                                               {"tanh", dt::tanh},
                                               {"relu", dt::relu},
                                               {"gelu", dt::gelu},
                                               {"silu", dt::silu}}));
  BIND("gating", dt::gating(arg.tensor("x"), {.axis = arg.maybe<dt::Dim>("axis"),
                                              .gate_func = gate_func(arg),
                                              .act_func = act_func(arg),
                                              .out_dim = arg.maybe<dt::Dim>("out_dim")}));
}

}  // namespace dimfuzz::impl
