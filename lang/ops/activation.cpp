#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_activation(Family family) {
  family.purpose = Purpose::pointwise;
  const Parameter floats = operand("a", DTypes::floating);
  for (const auto* name : {"exp", "expm1", "log", "log1p", "sqrt", "rsqrt", "sin", "cos", "tanh", "sigmoid",
                           "log_sigmoid", "elu", "selu", "silu", "swish", "gelu"}) {
    family.op(name, {floats});
  }
  for (const auto* name : {"ceil", "floor", "round"}) family.op(name, {floats}).has_gradient = false;
  for (const auto* name : {"square", "abs", "relu"}) family.op(name, {operand("a", DTypes::numeric)});
  family.op("relu_square", {operand("x", DTypes::numeric)});
  family.op("identity", {operand("x")});
  family.op("safe_log", {floats}, {optional("eps", {fraction})});

  const std::vector<std::string_view> functions{"identity", "sigmoid", "tanh", "relu", "gelu", "silu"};
  family.op("gating", {operand("x", DTypes::floating)},
            {optional("axis", {axis}), one_of("gate_func", functions, Term{"sigmoid"}),
             one_of("act_func", functions, Term{"identity"}), out_dim()},
            with_dim());
}

}  // namespace dimfuzz::ops
