// Modules that map each frame by a matrix.
#pragma once

#include <functional>
#include <optional>

#include "dimtag/dims.hpp"
#include "dimtag/module/base.hpp"

namespace dimtag {

struct BiasOptions {
  bool with_bias = true;
};

/// x . weight + bias, with `weight` [in, out] and `bias` [out]. The two dims may be the same.
class Linear : public Module {
 public:
  Linear(Dim in_dim, Dim out_dim, const BiasOptions& options = {});

  /// Puts `out_dim()` in the place of `in_dim()`.
  Tensor operator()(const Tensor& source) const;

  [[nodiscard]] const Dim& in_dim() const { return in_dim_; }
  [[nodiscard]] const Dim& out_dim() const { return out_dim_; }

 private:
  Dim in_dim_;
  Dim out_dim_;
  at::Tensor weight_;
  std::optional<at::Tensor> bias_;
};

/// Looks labels up in `weight` [in, out].
class Embedding : public Module {
 public:
  Embedding(Dim in_dim, Dim out_dim);

  /// `labels` has `in_dim` as its `sparse_dim`. Throws on a label out of range, outside the padding.
  Tensor operator()(const Tensor& labels) const;
  /// The way back: the dot product of `source` with each label's row. For an output layer with tied weights.
  [[nodiscard]] Tensor logits(const Tensor& source) const;

  [[nodiscard]] const Dim& in_dim() const { return in_dim_; }
  [[nodiscard]] const Dim& out_dim() const { return out_dim_; }

 private:
  Dim in_dim_;
  Dim out_dim_;
  at::Tensor weight_;
};

using Activation = std::function<Tensor(const Tensor&)>;

struct FeedForwardOptions {
  /// Multiplies the activation by a second projection, and has no biases.
  bool gated = false;
  /// The inner width. Defaults to 4 times the outer, or if gated to 8/3 of it, in whole multiples of 256.
  std::optional<DimOrInt> ff_dim;
  /// Defaults to relu, or if gated to swish.
  Activation activation;
};

/// linear_out(activation(linear_ff(x))), from `model_dim` back to it.
class FeedForward : public Module {
 public:
  explicit FeedForward(const Dim& model_dim, const FeedForwardOptions& options = {});

  Tensor operator()(const Tensor& source) const;

 private:
  bool gated_;
  Activation activation_;
  Dim inner_dim_;
  Linear linear_ff_;
  Linear linear_out_;
};

}  // namespace dimtag
