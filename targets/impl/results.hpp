// Whatever a function of dimtag returns, as one value for each name of the step.
#pragma once

#include <vector>

#include "targets/impl/call.hpp"

namespace dimfuzz::impl {

struct Results {
  Results(dt::Tensor tensor);
  Results(dt::Dim dim);
  Results(Handle handle);
  Results(dt::TensorAndDim result);
  Results(dt::TensorAndDims result);
  Results(const std::vector<dt::Tensor>& tensors);
  /// A case has no int results, so an int becomes a tensor.
  Results(const dt::Amount& amount);
  Results(const dt::Moments& moments);
  Results(const dt::Sorted& sorted);
  Results(const dt::TopK& top);
  Results(const dt::Spectrum& spectrum);
  Results(const dt::Scanned& scanned);
  Results(const dt::ScannedWhile& scanned);
  /// The leaves, depth first.
  Results(const dt::Structure& structure);
  Results(const dt::NestedSelection& selection);

  Results(dt::LSTM::State state);
  Results(dt::KeysAndValues state);
  Results(std::vector<dt::KeysAndValues> state);
  template <class State>
  Results(dt::TensorAndState<State> result) : Results(std::move(result.tensor)) {
    values.emplace_back(Handle{std::move(result.state)});
  }

  std::vector<Value> values;
};

}  // namespace dimfuzz::impl
