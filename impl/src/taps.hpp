// Lays out what each position of a sliding window reads, so that an op on windows is a reduction.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "dimtag/conv.hpp"

namespace dimtag {

/// How a window moves along one spatial dim.
struct Slide {
  Dim in_dim;
  Dim out_dim;
  std::int64_t size;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t left = 0;
  /// The input is read as if this many positions without a value lay between each two of its own.
  std::int64_t gaps = 0;

  /// Where a tap of an output reads. That may be outside the sequence.
  [[nodiscard]] std::int64_t position(std::int64_t output, std::int64_t tap) const {
    return (output * stride) + (tap * dilation) - left;
  }
};

/// The options of one spatial dim.
struct SlideOptions {
  std::int64_t size;
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  LengthPadding padding = NamedPadding::valid;
  std::optional<Dim> out_dim;
};

/// `made`, or else `given`, which must have its sizes.
Dim made_or_given(const Dim& made, const std::optional<Dim>& given);

Slide slide_along(const Dim& in_dim, const SlideOptions& options);

Dims out_dims_of(const std::vector<Slide>& slides);

/// Throws if a dim of `source` depends on one of `dims`.
void require_independent(const Tensor& source, const Dims& dims);

/// A tensor over the source's other dims, the out dims, and last a new dim with the taps of all slides,
/// row-major. It holds `fill` for taps outside the sequence, and in its own padding: a window that does
/// not exist could otherwise turn a valid `inf` into a NaN gradient.
Tensor read_taps(const Tensor& source, const std::vector<Slide>& slides, const at::Scalar& fill);

}  // namespace dimtag
