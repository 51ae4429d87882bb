#include "dimtag/encoding.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/pow.h>

#include <cmath>

#include "dimtag/cache.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

constexpr double relative_base = 1e4;

/// The number of frequencies.
std::int64_t half_of(const Dim& feat_dim) {
  if (!feat_dim.is_static() || feat_dim.max_size() == 0 || feat_dim.max_size() % 2 != 0) {
    fail("the feature dim {} must be static, even and above 0", describe(feat_dim));
  }
  return feat_dim.max_size() / 2;
}

/// Frequency i is base^(-i / steps). Angles are float64 whatever the dtype, so far positions stay accurate.
Tensor encode(const Ints& positions, const Dim& feat_dim, double base, std::int64_t steps, DType dtype) {
  require_dtype(dtype, Takes::floats, "an encoding");
  const at::Tensor frequencies =
      at::pow(base, at::arange(half_of(feat_dim), on_device(at::kDouble)).div(-steps));
  const at::Tensor angles = positions.tensor().raw().unsqueeze(-1).mul(frequencies);
  return {at::cat({angles.sin(), angles.cos()}, -1).to(dtype),
          chained(positions.dims(), {feat_dim}),
          {.feature_dim = feat_dim}};
}

}  // namespace

Tensor sinusoidal_positional_encoding(const SinusoidalOptions& options) {
  const auto* spatial_dim = std::get_if<Dim>(&options.spatial_dim);
  if (spatial_dim == nullptr && !options.offset) fail("a single step needs an offset");
  const Ints offset = Ints::of(options.offset.value_or(0));
  const auto compute = [&] {
    const Ints positions = spatial_dim != nullptr ? Ints::positions(*spatial_dim) + offset : offset;
    return sinusoidal_encoding(positions.tensor(), {options.feat_dim, options.base, options.dtype});
  };
  if (offset.varies()) return compute();

  CacheKey key{.dims = {options.feat_dim},
               .parts = {"sinusoidal", offset.value(), options.base, std::string(name_of(options.dtype))}};
  if (spatial_dim != nullptr) key.dims.push_back(*spatial_dim);
  return op_cache().get_or_compute(key, compute);
}

TensorAndDim relative_positional_encoding(const RelativeOptions& options) {
  const auto* queries = std::get_if<Dim>(&options.query_spatial_dim);
  const Dim& keys = options.key_value_spatial_dim;
  if (queries == nullptr && options.query_offset != 0)
    fail("a single step over {} takes no query offset", describe(keys));
  if (queries != nullptr && queries->max_size() == 0) fail("{} holds no query", describe(*queries));
  const std::int64_t steps = half_of(options.feat_dim);

  const auto distances = [&] {
    if (queries == nullptr) return Ints::positions(keys) - (Ints::of(keys) - 1);
    const Ints last_query = Ints::lengths(*queries, {}) - 1;
    const Dim span = (last_query + Ints::lengths(keys, {})).to_dim("distance");
    return Ints::positions(span) - (last_query + options.query_offset);
  };
  CacheKey key{.dims = {options.feat_dim, keys},
               .parts = {"relative", options.query_offset, std::string(name_of(options.dtype))}};
  if (queries != nullptr) key.dims.push_back(*queries);
  const Tensor encoding = op_cache().get_or_compute(
      key, [&] { return encode(distances(), options.feat_dim, relative_base, steps, options.dtype); });
  return {encoding, encoding.dims().front()};
}

Tensor sinusoidal_encoding(const Tensor& indices, const IndexEncodingOptions& options) {
  if (std::isnan(options.base) || options.base <= 0) fail("the base must be above 0, not {}", options.base);
  const std::int64_t steps = std::max<std::int64_t>(half_of(options.feat_dim) - 1, 1);
  return encode(Ints::of(indices), options.feat_dim, options.base, steps, options.dtype);
}

}  // namespace dimtag
