#include <ATen/ops/embedding.h>

#include "attend.hpp"
#include "dimtag/activation.hpp"
#include "dimtag/module/linear.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "module/parts.hpp"

namespace dimtag {
namespace {

/// On raw tensors, since `in_dim` and `out_dim` may be the same dim.
Tensor project(const Tensor& source, const Dim& in_dim, const Dim& out_dim, const at::Tensor& weight,
               const std::optional<at::Tensor>& bias) {
  require_source(source, {in_dim});
  const Dims others = without(source.dims(), {in_dim});
  const at::Tensor product = zero_padded(source).raw_as(chained(others, {in_dim})).matmul(weight);
  return {bias ? product.add(*bias) : product, chained(others, {out_dim}), {.feature_dim = out_dim}};
}

std::int64_t inner_width(std::int64_t outer, const FeedForwardOptions& options) {
  if (options.ff_dim) return width_of(*options.ff_dim);
  if (!options.gated) return 4 * outer;
  // Three matrices of this width hold about as many weights as two of the plain block's.
  constexpr std::int64_t multiple = 256;
  return ((8 * outer / 3) + multiple - 1) / multiple * multiple;
}

Activation activation_of(const FeedForwardOptions& options) {
  if (options.activation) return options.activation;
  return options.gated ? silu : relu;
}

}  // namespace

Linear::Linear(Dim in_dim, Dim out_dim, const BiasOptions& options)
    : in_dim_(std::move(in_dim)),
      out_dim_(std::move(out_dim)),
      weight_(add_parameter("weight", glorot({width_of(in_dim_), width_of(out_dim_)}))) {
  if (options.with_bias) bias_ = add_parameter("bias", filled({out_dim_}, 0));
}

Tensor Linear::operator()(const Tensor& source) const {
  return project(source, in_dim_, out_dim_, weight_, bias_);
}

Embedding::Embedding(Dim in_dim, Dim out_dim)
    : in_dim_(std::move(in_dim)),
      out_dim_(std::move(out_dim)),
      weight_(add_parameter("weight", glorot({width_of(in_dim_), width_of(out_dim_)}))) {}

Tensor Embedding::operator()(const Tensor& labels) const {
  if (labels.sparse_dim() != in_dim_) {
    fail("the labels over {} must be indices into {}", describe(labels.dims()), describe(in_dim_));
  }
  const Ints rows = Ints::of(labels);
  if (rows.any_negative() || (in_dim_.max_size() - 1 - rows).any_negative()) {
    fail("a label over {} lies outside {}", describe(labels.dims()), describe(in_dim_));
  }
  return {at::embedding(weight_, with_padding(labels, 0)),
          chained(labels.dims(), {out_dim_}),
          {.feature_dim = out_dim_}};
}

Tensor Embedding::logits(const Tensor& source) const {
  return project(source, out_dim_, in_dim_, weight_.t(), std::nullopt);
}

FeedForward::FeedForward(const Dim& model_dim, const FeedForwardOptions& options)
    : gated_(options.gated),
      activation_(activation_of(options)),
      inner_dim_(inner_width(width_of(model_dim), options), {.name = "ff"}),
      linear_ff_(add_module("linear_ff",
                            Linear(model_dim, gated_ ? inner_dim_ * 2 : inner_dim_, {.with_bias = !gated_}))),
      linear_out_(add_module("linear_out", Linear(inner_dim_, model_dim, {.with_bias = !gated_}))) {}

Tensor FeedForward::operator()(const Tensor& source) const {
  const Tensor inner = linear_ff_(source);
  if (!gated_) return linear_out_(activation_(inner));
  const GatingOptions halves{
      .axis = linear_ff_.out_dim(), .gate_func = identity, .act_func = activation_, .out_dim = inner_dim_};
  return linear_out_(gating(inner, halves).tensor);
}

}  // namespace dimtag
