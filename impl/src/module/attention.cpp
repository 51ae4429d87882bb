#include <ATen/ops/arange.h>
#include <ATen/ops/pow.h>
#include <ATen/ops/stack.h>
#include <ATen/ops/zeros.h>

#include <cmath>

#include "attend.hpp"
#include "dimtag/attention.hpp"
#include "dimtag/elementwise.hpp"
#include "dimtag/encoding.hpp"
#include "dimtag/module/attention.hpp"
#include "dimtag/reduce.hpp"
#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "layout.hpp"
#include "module/parts.hpp"

namespace dimtag {
namespace {

constexpr double rotary_base = 1e4;

Dim per_head(const Dim& total, const Dim& head_dim, std::string name) {
  if (width_of(total) % head_dim.max_size() != 0) {
    fail("{} do not divide {}", describe(head_dim), describe(total));
  }
  return Dim(total.max_size() / head_dim.max_size(), {.name = std::move(name)});
}

/// A projection from `in_dim` to `parts` for each head.
Linear projection(const Dim& in_dim, const Dim& head_dim, const Dims& parts, bool with_bias) {
  std::int64_t width = 0;
  for (const Dim& part : parts) width += part.max_size();
  return {in_dim, Dim(head_dim.max_size() * width, {.name = "projected"}), {.with_bias = with_bias}};
}

/// Applies such a projection, and gives each part over `head_dim` and its own dim.
std::vector<Tensor> projected(const Linear& linear, const Tensor& source, const Dim& head_dim,
                              const Dims& parts) {
  const Dim joined = dim_floordiv(linear.out_dim(), head_dim);
  const Tensor heads = split_dims(linear(source), {.axis = linear.out_dim(), .dims = {head_dim, joined}});
  std::vector<Tensor> results;
  results.reserve(parts.size());
  std::int64_t start = 0;
  for (const Dim& part : parts) {
    results.push_back(part_of(heads, joined, start, part));
    start += part.max_size();
  }
  return results;
}

/// Angles are float64, so that far positions stay accurate.
Tensor rotated(const Tensor& x, const Dim& key_dim, const Ints& positions) {
  const Dims dims = chained(without(x.dims(), {key_dim}), {key_dim});
  const std::int64_t half = key_dim.max_size() / 2;
  const at::Tensor frequencies = at::pow(rotary_base, at::arange(half, on_device(at::kDouble)).div(-half));
  const at::Tensor angles = positions.tensor().raw_as(dims).mul(frequencies);
  const at::Tensor cos = angles.cos().to(x.dtype());
  const at::Tensor sin = angles.sin().to(x.dtype());
  const std::vector<at::Tensor> pair = x.raw_as(dims).unflatten(-1, {half, 2}).unbind(-1);
  const at::Tensor first = pair[0].mul(cos).sub(pair[1].mul(sin));
  const at::Tensor second = pair[0].mul(sin).add(pair[1].mul(cos));
  return {at::stack({first, second}, -1).flatten(-2), dims};
}

/// The frames of `past` and then those of `present`, along a new dim.
KeysAndValues joined(const std::optional<KeysAndValues>& past, const KeysAndValues& present) {
  const auto join = [&](Tensor KeysAndValues::* part, const std::optional<Dim>& out_dim) {
    if (!past) return replace_dim(present.*part, {.in_dim = present.axis, .out_dim = out_dim});
    return concat({{*past.*part, past->axis}, {present.*part, present.axis}}, {.out_dim = out_dim});
  };
  const auto [keys, axis] = join(&KeysAndValues::keys, std::nullopt);
  return {.keys = keys, .values = join(&KeysAndValues::values, axis).tensor, .axis = axis};
}

void require_own(const KeysAndValues& frames, const Dim& head_dim) {
  if (!has(frames.keys.dims(), head_dim)) {
    fail("the keys over {} come from another module", describe(frames.keys.dims()));
  }
}

}  // namespace

MultiHeadAttention::MultiHeadAttention(const AttentionOptions& options)
    : head_dim_(width_of(options.num_heads), {.name = "heads"}),
      key_dim_(per_head(options.key_dim_total, head_dim_, "key")),
      value_dim_(per_head(options.value_dim_total, head_dim_, "value")),
      out_dim_(options.proj_dim.value_or(options.value_dim_total)) {
  if (!options.proj_dim) return;
  proj_ = add_module("proj", Linear(head_dim_ * value_dim_, out_dim_, {.with_bias = options.with_bias}));
}

Tensor MultiHeadAttention::output_of(const Tensor& attended) const {
  const MergeOptions merge{.dims = {head_dim_, value_dim_}, .out_dim = proj_ ? proj_->in_dim() : out_dim_};
  const Tensor merged = merge_dims(attended, merge).tensor;
  return proj_ ? (*proj_)(merged) : Tensor(merged.raw(), merged.dims(), {.feature_dim = out_dim_});
}

CrossAttention::CrossAttention(const Dim& encoder_dim, const Dim& query_in_dim,
                               const AttentionOptions& options)
    : MultiHeadAttention(options),
      q_(add_module("q", projection(query_in_dim, head_dim_, {key_dim_}, options.with_bias))),
      kv_(add_module("kv", projection(encoder_dim, head_dim_, {key_dim_, value_dim_}, options.with_bias))) {}

KeysAndValues CrossAttention::transform_encoder(const Tensor& encoder, const Dim& axis) const {
  batch_dims_of(encoder, axis, {kv_.in_dim()});
  const std::vector<Tensor> parts = projected(kv_, encoder, head_dim_, {key_dim_, value_dim_});
  return {.keys = parts[0], .values = parts[1], .axis = axis};
}

Tensor CrossAttention::operator()(const Tensor& source, const KeysAndValues& encoder) const {
  require_own(encoder, head_dim_);
  const Tensor query = projected(q_, source, head_dim_, {key_dim_}).front();
  require_sequences(source.dims(), {});
  return output_of(
      dot_attention(query, encoder.keys, encoder.values, {.key_dim = key_dim_, .axis = encoder.axis}));
}

SelfAttentionBase::RelativeTerm::RelativeTerm(const Dim& in_dim, Dim head_dim, Dim key_dim,
                                              const RelativePositions& options)
    : head_dim_(std::move(head_dim)),
      key_dim_(std::move(key_dim)),
      width_dim_(options.separate_pos_emb_per_head ? head_dim_ * key_dim_ : key_dim_),
      encoding_dim_(options.with_linear_pos ? in_dim : width_dim_) {
  const auto weights = [&](const char* name, const Dim& rows, const Dim& columns) {
    return Tensor(add_parameter(name, glorot(shape_of({rows, columns}))), {rows, columns});
  };
  if (options.with_linear_pos) {
    linear_pos_ = add_module("linear_pos", Linear(encoding_dim_, width_dim_, {.with_bias = false}));
  }
  if (options.learnable_pos_emb) {
    const Dim clipping(require_positive(options.learnable_pos_emb_clipping, "the clipping distance"));
    learned_ = weights("learned_pos_emb.pos_emb", (clipping * 2) + 1, encoding_dim_);
  } else {
    require_even(encoding_dim_);
  }
  if (options.with_pos_bias) {
    bias_u_ = weights("pos_bias_u", head_dim_, key_dim_);
    bias_v_ = weights("pos_bias_v", head_dim_, key_dim_);
  }
}

TensorAndDim SelfAttentionBase::RelativeTerm::distance_keys(std::int64_t behind, std::int64_t ahead) const {
  auto [table, span] = [&]() -> TensorAndDim {
    if (!learned_) {
      return relative_positional_encoding({.query_spatial_dim = Dim(behind + 1),
                                           .key_value_spatial_dim = Dim(ahead),
                                           .feat_dim = encoding_dim_});
    }
    const Dim& rows = learned_->dims().front();
    const Dim distances(behind + ahead, {.name = "distance"});
    // The middle row is for distance 0, and `take` clips to the first and the last.
    return {take(*learned_, rows, Ints::positions(distances) - behind + (rows.max_size() / 2)), distances};
  }();
  if (linear_pos_) table = (*linear_pos_)(table);
  if (width_dim_ != key_dim_) table = split_dims(table, {.axis = width_dim_, .dims = {head_dim_, key_dim_}});
  return {table, span};
}

Tensor SelfAttentionBase::RelativeTerm::energies(const Tensor& query, const Tensor& positions,
                                                 const KeysAndValues& frames) const {
  const auto against = [&](const Tensor& keys, const std::optional<Tensor>& bias) {
    return matmul(bias ? query + *bias : query, keys, {.axes = {key_dim_}});
  };
  // One product for each distance, which is then looked up for each key.
  const Ints at = Ints::of(positions);
  const std::int64_t behind = at.largest().value();
  const auto [table, span] = distance_keys(behind, frames.axis.max_size());
  return against(frames.keys, bias_u_) +
         take(against(table, bias_v_), span, Ints::positions(frames.axis) - at + behind);
}

SelfAttentionBase::SelfAttentionBase(const Dim& in_dim, const AttentionOptions& options,
                                     const Positions& positions)
    : MultiHeadAttention(options),
      qkv_(add_module("qkv",
                      projection(in_dim, head_dim_, {key_dim_, key_dim_, value_dim_}, options.with_bias))),
      is_rotary_(std::holds_alternative<RotaryPositions>(positions)) {
  if (is_rotary_) require_even(key_dim_);
  if (const auto* relative = std::get_if<RelativePositions>(&positions)) {
    relative_ = add_module("", RelativeTerm(in_dim, head_dim_, key_dim_, *relative));
  }
}

TensorAndState<KeysAndValues> SelfAttentionBase::attend(const Tensor& source, const Dim& axis,
                                                        const std::optional<KeysAndValues>& past,
                                                        bool is_causal) const {
  const Dims batch = batch_dims_of(source, axis, {qkv_.in_dim()});
  if (past) {
    require_own(*past, head_dim_);
    require_batch_dims(without(past->keys.dims(), {past->axis, head_dim_, key_dim_}), batch);
  }
  const Ints positions = Ints::positions(axis) + (past ? Ints::of(past->axis) : 0);
  const auto placed = [&](const Tensor& x) { return is_rotary_ ? rotated(x, key_dim_, positions) : x; };

  const std::vector<Tensor> qkv = projected(qkv_, source, head_dim_, {key_dim_, key_dim_, value_dim_});
  const Tensor query = placed(qkv[0]);
  const KeysAndValues frames = joined(past, {.keys = placed(qkv[1]), .values = qkv[2], .axis = axis});
  if (!relative_ && !past) {
    const DotAttentionOptions options{
        .key_dim = key_dim_,
        .axis = frames.axis,
        .causal_query_spatial_dim = is_causal ? std::optional(axis) : std::nullopt};
    return {output_of(dot_attention(query, frames.keys, frames.values, options)), frames};
  }
  const Tensor energies = relative_ ? relative_->energies(query, positions.tensor(), frames)
                                    : matmul(query, frames.keys, {.axes = {key_dim_}});
  const Tensor attended =
      weighted_by_softmax(energies / std::sqrt(key_dim_.max_size()), frames.values, frames.axis,
                          is_causal ? std::optional(positions) : std::nullopt);
  return {output_of(attended), frames};
}

Tensor SelfAttention::operator()(const Tensor& source, const Dim& axis) const {
  return attend(source, axis, std::nullopt, /*is_causal=*/false).tensor;
}

CausalSelfAttention::State CausalSelfAttention::initial_state(const Dims& batch_dims) const {
  const Dim history(0, {.name = "history"});
  const auto empty = [&](const Dim& features) {
    const Dims dims = chained(batch_dims, {history, head_dim_, features});
    return Tensor(at::zeros(shape_of(dims), on_device(at::kFloat)), dims);
  };
  return {.keys = empty(key_dim_), .values = empty(value_dim_), .axis = history};
}

TensorAndState<CausalSelfAttention::State> CausalSelfAttention::operator()(
    const Tensor& source, const SpatialDim& axis, const std::optional<State>& state) const {
  if (!state && std::holds_alternative<SingleStep>(axis)) {
    fail("a single step over {} needs a state", describe(source.dims()));
  }
  const auto [sequence, time] = as_sequence(source, axis);
  const auto [output, frames] = attend(sequence, time, state, /*is_causal=*/true);
  return {as_given(output, time, axis), frames};
}

}  // namespace dimtag
