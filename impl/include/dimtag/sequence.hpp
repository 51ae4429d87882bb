// Ops that move elements along one axis, each sequence within its own length.
#pragma once

#include <cstdint>
#include <optional>

#include "dimtag/dims.hpp"
#include "dimtag/tensor.hpp"

namespace dimtag {

enum class WindowPadding { same, valid };

struct WindowOptions {
  Dim spatial_dim;
  /// Static, and not empty.
  Dim window_dim;
  /// How far a window reaches to each side, for `WindowPadding::same`. One follows from the other; by
  /// default the right side gets the larger half.
  std::optional<DimOrInt> window_right;
  std::optional<DimOrInt> window_left;
  WindowPadding padding = WindowPadding::same;
  /// A number; 0 by default.
  std::optional<Operand> pad_value;
  std::int64_t stride = 1;
  /// Turning this off lets windows see the padding.
  bool use_mask = true;
  /// In place of `stride`: an int tensor without dims.
  std::optional<Tensor> stride_tensor;
  std::optional<Dim> out_spatial_dim;
};

/// A window at every `stride`-th element, over `window_dim` and the returned dim.
TensorAndDim window(const Tensor& source, const WindowOptions& options);

struct CumConcatOptions {
  Tensor prev_accum;
  Dim axis;
  std::optional<Dim> out_spatial_dim;
};

/// Appends `source` to each sequence of `prev_accum`.
TensorAndDim cum_concat_step(const Tensor& source, const CumConcatOptions& options);

struct RepeatOptions {
  Dim in_spatial_dim;
  /// Ints of 0 or more, over `in_spatial_dim` and at least the dims that it depends on.
  Tensor repeats;
  std::optional<Dim> out_spatial_dim;
  /// The repeats first go through `limit_repeats`.
  std::optional<double> max_len_factor;
};

/// Gives each element as many times in a row as `repeats` says.
TensorAndDim repeat(const Tensor& values, const RepeatOptions& options);

struct LimitOptions {
  Dim in_spatial_dim;
  /// 1 or more.
  double max_len_factor = 1;
};

/// Scales the repeats of each sequence down, so that they add up to at most `max_len_factor` times its
/// length. None falls to 0.
Tensor limit_repeats(const Tensor& repeats, const LimitOptions& options);

/// If the largest size of `axis` is 0, gives each sequence one element of 0, on `out_dim` or a new dim.
TensorAndDim expand_make_non_empty(const Tensor& source, const Dim& axis,
                                   const std::optional<Dim>& out_dim = {});

struct ShiftOptions {
  Dim axis;
  /// Takes the places that come free. As a tensor, it has some of the source's other dims.
  Operand pad_value;
  std::int64_t amount = 1;
};

/// Moves each sequence towards its start, and keeps its length.
Tensor shift_left(const Tensor& source, const ShiftOptions& options);
/// Moves each sequence towards its end, and keeps its length.
Tensor shift_right(const Tensor& source, const ShiftOptions& options);

struct ReverseOptions {
  Dim axis;
  /// Turning this off reverses the padding along with the sequence.
  bool handle_dynamic_dims = true;
};

/// Puts the last element of each sequence first.
Tensor reverse_sequence(const Tensor& source, const ReverseOptions& options);

}  // namespace dimtag
