#pragma once

#include <optional>

#include "dimtag/module/base.hpp"
#include "dimtag/module/linear.hpp"

namespace dimtag {

/// Long short-term memory. The rows of `ff_weight` [4 out, in], `rec_weight` [4 out, out] and `bias` [4 out]
/// hold the input gate, forget gate, candidate and output gate, in that order.
class LSTM : public Module {
 public:
  /// The last output and the cell, over the batch dims and `out_dim`.
  struct State {
    Tensor h;
    Tensor c;
  };

  LSTM(Dim in_dim, Dim out_dim, const BiasOptions& options = {});

  /// The state before the first frame.
  [[nodiscard]] State initial_state(const Dims& batch_dims) const;
  /// Goes on from `state`. The new state is that after each sequence's own last frame.
  TensorAndState<State> operator()(const Tensor& source, const SpatialDim& spatial_dim,
                                   const State& state) const;

 private:
  Dim in_dim_;
  Dim out_dim_;
  at::Tensor ff_weight_;
  at::Tensor rec_weight_;
  std::optional<at::Tensor> bias_;
};

}  // namespace dimtag
