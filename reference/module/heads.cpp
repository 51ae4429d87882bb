#include "reference/module/heads.hpp"

#include <algorithm>

#include "reference/invoke.hpp"
#include "reference/ops/attention.hpp"

namespace dimfuzz::reference {
namespace {

Dim per_head(const Dim& total, std::int64_t count) {
  require(count > 0 && total.largest() % count == 0, "dim {} cannot be split into {} heads", total, count);
  return Dim(total.largest() / count);
}

/// The dims that attention works on, and the ways into and out of them.
class Heads {
 public:
  Heads(const Weights& weights, const HeadOptions& options)
      : key(per_head(options.keys, options.count)),
        value(per_head(options.values, options.count)),
        head(options.count),
        joined_(options.values) {
    if (options.proj) proj_ = linear(weights / "proj", joined_, *options.proj, options.with_bias);
  }

  Dim key;
  Dim value;
  Dim head;

  /// A dim with room for this many keys and values for each head.
  [[nodiscard]] Dim fused(std::int64_t keys, std::int64_t values) const {
    return Dim(head.largest() * (keys * key.largest() + values * value.largest()));
  }

  /// What each head has of `fused` after that many keys.
  [[nodiscard]] Tensor take(const Tensor& x, const Dim& fused, std::int64_t keys_before,
                            const Dim& part) const {
    const std::int64_t stride = fused.largest() / head.largest();
    return tabulate(x.type().without({fused}).with({head, part}), [&](const Point& at) {
      return x[at.with(fused, at[head] * stride + keys_before * key.largest() + at[part])];
    });
  }

  [[nodiscard]] Tensor join(const Tensor& x) const {
    const Tensor joined = tabulate(x.type().without({head, value}).with({joined_}), [&](const Point& at) {
      return x[at.with(head, at[joined_] / value.largest()).with(value, at[joined_] % value.largest())];
    });
    return without_feature_dim(proj_(joined));
  }

 private:
  Dim joined_;
  Layer proj_ = std::identity();
};

/// A row of features for each distance from `-reach` to `reach`.
struct Table {
  Tensor rows;
  Dim distances;

  [[nodiscard]] Number operator()(const Point& at, std::int64_t distance) const {
    const std::int64_t reach = distances.largest() / 2;
    return rows[at.with(distances, std::clamp(distance, -reach, reach) + reach)];
  }
};

/// Sines, then cosines, for all distances within these sequences.
Table sinusoids(const Dim& time, const Dim& features) {
  const Dim longest(std::max<std::int64_t>(time.largest(), 1));
  const Results table = reference::invoke(
      "relative_positional_encoding",
      {{"query_spatial_dim", longest}, {"key_value_spatial_dim", longest}, {"feat_dim", features}});
  return {std::get<Tensor>(table[0]), std::get<Dim>(table[1])};
}

void require_even(const Dim& features) {
  require(features.largest() % 2 == 0, "positions cannot be encoded in {} features", features.largest());
}

/// Brings positions into a self attention.
using Positions = std::function<void(Attention&)>;

Positions rotary(const Dim& key) {
  require_even(key);
  return [=](Attention& attention) {
    const Dim& time = attention.axis;
    const Table angles = sinusoids(time, key);
    for (Tensor* x : {&attention.query, &attention.keys}) {
      *x = tabulate(x->type(), [&](const Point& at) {
        const std::int64_t pair = at[key] / 2;
        const Number sin = angles(at.with(key, pair), at[time]);
        const Number cos = angles(at.with(key, key.largest() / 2 + pair), at[time]);
        const Number a = (*x)[at.with(key, 2 * pair)];
        const Number b = (*x)[at.with(key, 2 * pair + 1)];
        return at[key] % 2 == 0 ? a * cos - b * sin : a * sin + b * cos;
      });
    }
  };
}

/// The vector that the queries meet for each distance, over `heads.key` and maybe `heads.head`.
std::function<Table(const Dim& time)> distance_vectors(const Weights& weights, const Dim& in,
                                                       const Heads& heads, const RelativeOptions& options) {
  const Dim width = options.per_head ? heads.fused(1, 0) : heads.key;
  const Dim features = options.with_linear_pos ? in : width;
  Layer project = std::identity();
  if (options.with_linear_pos) project = linear(weights / "linear_pos", in, width, /*with_bias=*/false);
  std::optional<Table> learned;
  if (options.learned) {
    const Dim distances(2 * *options.learned + 1);
    learned = {(weights / "learned_pos_emb").plain("pos_emb", {distances, features}), distances};
  } else {
    require_even(features);
  }
  return [=](const Dim& time) {
    const Table table = learned ? *learned : sinusoids(time, features);
    const Tensor rows = project(table.rows);
    return Table{options.per_head ? heads.take(rows, width, 0, heads.key) : rows, table.distances};
  };
}

Positions relative_to_query(const Weights& weights, const Dim& in, const Heads& heads,
                            const RelativeOptions& options) {
  const auto vectors = distance_vectors(weights, in, heads, options);
  const auto bias = [&](std::string_view name) -> Layer {
    if (!options.with_pos_bias) return std::identity();
    return [shift = weights.plain(name, {heads.head, heads.key})](const Tensor& x) { return plus(x, shift); };
  };
  return [=, for_content = bias("pos_bias_u"), for_position = bias("pos_bias_v")](Attention& attention) {
    attention.bias = [key = heads.key, time = attention.axis, query = for_position(attention.query),
                      table = vectors(attention.axis)](const Point& at, std::int64_t position) {
      return sum_below(module_dtype, key.largest(), [&](std::int64_t i) {
        const Point feature = at.with(key, i);
        return query[feature] * table(feature, position - at[time]);
      });
    };
    attention.query = for_content(attention.query);
  };
}

}  // namespace

SequenceLayer self_attention(std::string_view name, const Weights& weights, const Dim& in,
                             const HeadOptions& options, const RelativeOptions& relative) {
  const Heads heads(weights, options);
  const Linear qkv = linear(weights / "qkv", in, heads.fused(2, 1), options.with_bias);
  Positions add_positions;
  if (name.starts_with("RotaryPos")) add_positions = rotary(heads.key);
  if (name.starts_with("RelPos")) add_positions = relative_to_query(weights, in, heads, relative);
  return [=, is_causal = name.contains("Causal")](const Tensor& x, const Dim& time) {
    const Tensor fused = qkv(x);
    Attention attention{.query = heads.take(fused, qkv.out, 0, heads.key),
                        .keys = heads.take(fused, qkv.out, 1, heads.key),
                        .values = heads.take(fused, qkv.out, 2, heads.value),
                        .key_dim = heads.key,
                        .axis = time};
    if (is_causal) attention.causal = time;
    if (add_positions) add_positions(attention);
    return heads.join(attend(attention));
  };
}

CrossAttention cross_attention(const Weights& weights, const Dim& encoder_dim, const Dim& in,
                               const HeadOptions& options) {
  const Heads heads(weights, options);
  const Linear kv = linear(weights / "kv", encoder_dim, heads.fused(1, 1), options.with_bias);
  const Linear q = linear(weights / "q", in, heads.fused(1, 0), options.with_bias);
  return [=](const Tensor& x, const Encoded& encoder) {
    const Tensor fused = kv(encoder.frames);
    return heads.join(attend({.query = heads.take(q(x), q.out, 0, heads.key),
                              .keys = heads.take(fused, kv.out, 0, heads.key),
                              .values = heads.take(fused, kv.out, 1, heads.value),
                              .key_dim = heads.key,
                              .axis = encoder.axis}));
  };
}

}  // namespace dimfuzz::reference
