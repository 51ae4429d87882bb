// What the modules are made of: their dims, their initial weights, and the rules for their sources.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "dimtag/dims.hpp"
#include "dimtag/module/attention.hpp"
#include "dimtag/tensor.hpp"

namespace dimtag {

/// The size of one of a module's dims, which must be static and above 0.
std::int64_t width_of(const DimOrInt& dim);
/// The dim itself, or a new one for an int.
Dim as_dim(const DimOrInt& dim, std::string name);
/// Returns `count`. `what` names it, for the message.
std::int64_t require_positive(std::int64_t count, std::string_view what);
/// For a dim that holds sines and cosines, or pairs of features.
void require_even(const Dim& dim);

/// Random weights that keep the variance of a signal, on average over both ways.
at::Tensor glorot(at::IntArrayRef shape);
at::Tensor filled(const Dims& dims, double value);

/// The attention of a model's layer, which has `dim` in every role.
inline AttentionOptions attention_over(const Dim& dim, std::int64_t num_heads) {
  return {.key_dim_total = dim, .value_dim_total = dim, .num_heads = num_heads, .proj_dim = dim};
}

/// `source` is float32 and has `in_dims`, on which none of its dims depends.
void require_source(const Tensor& source, const Dims& in_dims);
/// The dims of a source other than `axis` and `features`. It has all dims that its dims depend on.
Dims batch_dims_of(const Tensor& source, const Dim& axis, const Dims& features);
/// A module's state, over `state_dims` and dims of the module's own, fits a source with `batch_dims`.
void require_batch_dims(const Dims& state_dims, const Dims& batch_dims);

/// `source` and its time dim. A single step becomes a sequence of one frame.
TensorAndDim as_sequence(const Tensor& source, const SpatialDim& spatial_dim);
/// The reverse, for a result over the `time` that `as_sequence` gave.
Tensor as_given(const Tensor& result, const Dim& time, const SpatialDim& spatial_dim);

/// `source` with another dim of the same static size in the place of `dim`.
Tensor renamed(const Tensor& source, const Dim& dim, const Dim& name);
/// The features of `source` along `dim` from `start` on, as many as `part` holds.
Tensor part_of(const Tensor& source, const Dim& dim, std::int64_t start, const Dim& part);

}  // namespace dimtag
