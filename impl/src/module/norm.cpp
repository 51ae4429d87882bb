#include "dimtag/module/norm.hpp"
#include "attend.hpp"
#include "dimtag/activation.hpp"
#include "dimtag/elementwise.hpp"
#include "dimtag/reduce.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "module/parts.hpp"

namespace dimtag {
namespace {

Tensor over_deviation(const Tensor& x, const Tensor& variance, double eps) {
  return x * rsqrt(variance + eps);
}

}  // namespace

RMSNorm::RMSNorm(const Dims& in_dims, const RMSNormOptions& options)
    : eps_(options.eps), scale_(add_parameter("scale", filled(in_dims, 1)), in_dims) {
  if (in_dims.empty()) fail("a norm needs a dim to run over");
  if (options.with_bias) bias_.emplace(add_parameter("bias", filled(in_dims, 0)), in_dims);
}

Tensor RMSNorm::operator()(const Tensor& source) const {
  require_source(source, in_dims());
  const Tensor x = zero_padded(source);
  const Tensor scaled = over_deviation(x, reduce_mean(x * x, {.axes = in_dims()}), eps_) * scale_;
  return bias_ ? scaled + *bias_ : scaled;
}

LayerNorm::LayerNorm(const Dims& in_dims, const LayerNormOptions& options)
    : rms_norm_(add_module("", RMSNorm(in_dims, {.eps = options.eps, .with_bias = options.with_bias}))) {}

Tensor LayerNorm::operator()(const Tensor& source) const {
  require_source(source, rms_norm_.in_dims());
  return rms_norm_(source - reduce_mean(source, {.axes = rms_norm_.in_dims()}));
}

BatchNorm::BatchNorm(Dim in_dim, const BatchNormOptions& options)
    : in_dim_(std::move(in_dim)), options_(options) {
  width_of(in_dim_);
  const auto per_feature = [&](const char* name, double value) {
    return Tensor(add_parameter(name, filled({in_dim_}, value)), {in_dim_});
  };
  if (options.track_running_stats) {
    running_ = {.mean = per_feature("running_mean", 0), .variance = per_feature("running_variance", 1)};
  }
  if (options.affine) affine_ = {.gamma = per_feature("gamma", 1), .beta = per_feature("beta", 0)};
}

Moments BatchNorm::statistics_of(const Tensor& source) const {
  require_sequences(source.dims(), {in_dim_});
  return moments(source, {.axes = without(source.dims(), {in_dim_}), .use_mask = options_.use_mask});
}

Tensor BatchNorm::operator()(const Tensor& source) const {
  require_source(source, {in_dim_});
  const Tensor x = zero_padded(source);
  const auto [mean, variance] = running_ ? *running_ : statistics_of(x);
  const Tensor normalised = over_deviation(x - mean, variance, options_.eps);
  return affine_ ? (normalised * affine_->gamma) + affine_->beta : normalised;
}

Norm::Norm(NormKind kind, const Dim& in_dim) {
  switch (kind) {
    case NormKind::layer:
      apply_ = add_module("", LayerNorm({in_dim}));
      break;
    case NormKind::rms:
      apply_ = add_module("", RMSNorm({in_dim}));
      break;
    case NormKind::batch:
      apply_ = add_module("", BatchNorm(in_dim));
      break;
  }
}

}  // namespace dimtag
