// What the ops that keep their operand's values do to the gradient that passes back through them.
#pragma once

#include "reference/call.hpp"

namespace dimfuzz::reference {

/// A gradient `g` becomes `g * scale + shift`. With an `axis`, the shift is first multiplied by the sum of
/// `|g|` along it.
struct BackwardRule {
  Tensor source;
  Tensor scale;
  std::optional<Tensor> shift;
  std::optional<Dim> axis;

  /// The second term, over the dims of `source`. Needs a `shift`.
  [[nodiscard]] Tensor shift_for(const Tensor& g) const;
};

/// Nothing for a call of any other op.
std::optional<BackwardRule> backward_rule_of(const Call& call);

}  // namespace dimfuzz::reference
