// Multi-head attention. Projections hold their features head by head.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "dimtag/dims.hpp"
#include "dimtag/module/base.hpp"
#include "dimtag/module/linear.hpp"

namespace dimtag {

struct AttentionOptions {
  /// The width of all heads' keys together.
  Dim key_dim_total;
  /// The width of all heads' values together.
  Dim value_dim_total;
  /// Divides both widths.
  DimOrInt num_heads;
  /// The dim of a last projection, `proj`. Without it the result is over `value_dim_total`.
  std::optional<Dim> proj_dim;
  bool with_bias = true;
};

/// The frames to attend over, projected once. Only the module that made them can use them.
struct KeysAndValues {
  Tensor keys;
  Tensor values;
  Dim axis;
};

/// Attention does not see where a frame is.
struct NoPositions {};

/// Turns each pair of neighbouring features in queries and keys by an angle that grows with the position.
struct RotaryPositions {};

/// Adds a term for the distance from query to key, as in Transformer-XL.
struct RelativePositions {
  /// Projects the distance's encoding by `linear_pos`.
  bool with_linear_pos = true;
  /// Adds `pos_bias_u` to the query for the keys, and `pos_bias_v` for the distances.
  bool with_pos_bias = true;
  /// Looks distances up in `learned_pos_emb.pos_emb` instead of encoding them by sinusoids.
  bool learnable_pos_emb = false;
  /// The largest distance that has a row of its own there.
  std::int64_t learnable_pos_emb_clipping = 16;
  bool separate_pos_emb_per_head = true;
};

using Positions = std::variant<NoPositions, RotaryPositions, RelativePositions>;

/// The heads and the last projection, which all kinds of attention share.
class MultiHeadAttention : public Module {
 public:
  [[nodiscard]] const Dim& out_dim() const { return out_dim_; }

 protected:
  explicit MultiHeadAttention(const AttentionOptions& options);

  /// Joins the heads' results into `out_dim()`.
  [[nodiscard]] Tensor output_of(const Tensor& attended) const;

  // Dims of the module's own, so that they cannot clash with a source's. The last two are of one head.
  Dim head_dim_;
  Dim key_dim_;
  Dim value_dim_;

 private:
  Dim out_dim_;
  std::optional<Linear> proj_;
};

/// Attends over an encoder's frames. Its projections are `q` and `kv`.
class CrossAttention : public MultiHeadAttention {
 public:
  CrossAttention(const Dim& encoder_dim, const Dim& query_in_dim, const AttentionOptions& options);

  /// Do this once for all queries.
  [[nodiscard]] KeysAndValues transform_encoder(const Tensor& encoder, const Dim& axis) const;
  /// The other dims of the source and the encoder broadcast freely.
  Tensor operator()(const Tensor& source, const KeysAndValues& encoder) const;

 private:
  Linear q_;
  Linear kv_;
};

/// What both kinds of self attention share. Its projection is `qkv`.
class SelfAttentionBase : public MultiHeadAttention {
 public:
  SelfAttentionBase(const Dim& in_dim, const AttentionOptions& options, const Positions& positions = {});

 protected:
  /// Attends from the frames of `source` to those of `past` and its own, and returns them all as the state.
  [[nodiscard]] TensorAndState<KeysAndValues> attend(const Tensor& source, const Dim& axis,
                                                     const std::optional<KeysAndValues>& past,
                                                     bool is_causal) const;

 private:
  /// The term of the energy that `RelativePositions` describes.
  class RelativeTerm : public Module {
   public:
    RelativeTerm(const Dim& in_dim, Dim head_dim, Dim key_dim, const RelativePositions& options);

    /// The unscaled energies of queries at the int `positions`.
    [[nodiscard]] Tensor energies(const Tensor& query, const Tensor& positions,
                                  const KeysAndValues& frames) const;

   private:
    /// A key for each distance from -`behind` to `ahead` - 1.
    [[nodiscard]] TensorAndDim distance_keys(std::int64_t behind, std::int64_t ahead) const;

    Dim head_dim_;
    Dim key_dim_;
    /// `key_dim_` if the heads share the distances' keys.
    Dim width_dim_;
    Dim encoding_dim_;
    std::optional<Linear> linear_pos_;
    std::optional<Tensor> learned_;
    std::optional<Tensor> bias_u_;
    std::optional<Tensor> bias_v_;
  };

  Linear qkv_;
  bool is_rotary_;
  std::optional<RelativeTerm> relative_;
};

/// Each frame attends to its whole sequence.
class SelfAttention : public SelfAttentionBase {
 public:
  using SelfAttentionBase::SelfAttentionBase;

  Tensor operator()(const Tensor& source, const Dim& axis) const;
};

/// Each frame attends to itself and the frames before it.
class CausalSelfAttention : public SelfAttentionBase {
 public:
  /// The frames so far.
  using State = KeysAndValues;
  using SelfAttentionBase::SelfAttentionBase;

  /// The state before the first frame.
  [[nodiscard]] State initial_state(const Dims& batch_dims) const;
  /// Each sequence goes on after its own last frame in `state`, which a single step requires. So chunks and
  /// single steps give the frames of the whole sequence.
  TensorAndState<State> operator()(const Tensor& source, const SpatialDim& axis,
                                   const std::optional<State>& state = {}) const;
};

}  // namespace dimtag
