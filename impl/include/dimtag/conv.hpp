// Windows that slide along 1 to 3 spatial dims of a float tensor. No window reads past the end of its own
// sequence. Given `out_spatial_dims` must have the sizes that the op gives, and stand in for new dims.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// One value for all spatial dims, or one for each.
template <class T>
using PerDim = std::variant<T, std::vector<T>>;
using IntPerDim = PerDim<std::int64_t>;

/// `same` keeps the length at stride 1. Only `calc_transposed_conv_out_length` takes `full`.
enum class NamedPadding { valid, same, full };
/// Ints are the amounts on both sides.
using ConvPadding = std::variant<NamedPadding, IntPerDim>;

/// What both directions of a convolution take.
struct ConvOperands {
  /// Static, as `out_dim` is. They may be the same dim.
  Dim in_dim;
  Dim out_dim;
  Dims in_spatial_dims;
  std::optional<Dims> out_spatial_dims;
  /// Over `out_dim`, `filter_size` and its input channels: `in_dim`, unless there are groups or that is
  /// `out_dim`.
  Tensor filter;
  /// A static dim for each spatial dim.
  Dims filter_size;
  /// Over `out_dim`.
  std::optional<Tensor> bias;
};

struct ConvOptions {
  ConvPadding padding = NamedPadding::valid;
  IntPerDim strides = 1;
  IntPerDim dilation_rate = 1;
  std::int64_t groups = 1;
};

/// The filter is not flipped. A sequence that is shorter than the window gets length 0.
TensorAndDims conv(const Tensor& source, const ConvOperands& operands, const ConvOptions& options = {});

struct TransposedConvOptions {
  NamedPadding padding = NamedPadding::valid;
  /// Cut off each end of the result.
  IntPerDim remove_padding = 0;
  /// Below the stride. Picks one of the lengths that `conv` would map to the source's.
  PerDim<std::optional<std::int64_t>> output_padding;
  /// The filter sizes by default.
  std::optional<IntPerDim> strides;
};

/// Each input adds a copy of the filter to the result, a stride after that of the input before it.
TensorAndDims transposed_conv(const Tensor& source, const ConvOperands& operands,
                              const TransposedConvOptions& options = {});

enum class PoolMode { max, avg };

struct PoolOptions {
  PoolMode mode = PoolMode::max;
  Dims in_spatial_dims;
  std::optional<Dims> out_spatial_dims;
  IntPerDim pool_size;
  ConvPadding padding = NamedPadding::valid;
  IntPerDim dilation_rate = 1;
  /// `pool_size` by default.
  std::optional<IntPerDim> strides;
  /// The number of spatial dims that the caller expects.
  std::optional<std::int64_t> nd;
};

/// Padding never counts, in the divisor of a mean either. A window that holds nothing else is unspecified.
TensorAndDims pool(const Tensor& source, const PoolOptions& options);

using LengthPadding = std::variant<NamedPadding, std::int64_t>;

struct ConvLengthOptions {
  /// Varies only over dims that the length varies over.
  Amount filter_size;
  std::int64_t stride = 1;
  LengthPadding padding = NamedPadding::valid;
  std::int64_t dilation_rate = 1;
};

/// The lengths that `conv` gives, in the form of `in_length`. An int needs a filter size that does not vary.
Amount calc_conv_out_length(const Amount& in_length, const ConvLengthOptions& options);

struct TransposedLengthOptions {
  Amount filter_size;
  /// An int above 0 needs `output_padding`.
  LengthPadding padding = NamedPadding::valid;
  std::optional<std::int64_t> output_padding;
  /// `filter_size` by default, which must then be static.
  std::optional<std::int64_t> stride;
  std::int64_t dilation_rate = 1;
};

/// The same for `transposed_conv`.
Amount calc_transposed_conv_out_length(const Amount& in_length, const TransposedLengthOptions& options);

}  // namespace dimtag
