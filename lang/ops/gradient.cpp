#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_gradient(Family family) {
  const DTypes floats = DTypes::floating;
  family
      .op("gradient", {operand("y", floats), operand("x", floats)},
          {optional("seed", {tensor, number}, floats)})
      .has_gradient = false;
  family.op("scaled_gradient", {operand("source", floats), {"scale", {real, negative}}});
  family.op("stop_gradient", {operand("source")}).has_gradient = false;
}

}  // namespace dimfuzz::ops
