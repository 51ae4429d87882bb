// CTC paths, which have a label or the blank for each frame, and durations, which count frames.
#pragma once

#include <cstdint>
#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct DurationOptions {
  Dim path_spatial_dim;
  std::int64_t blank_index = 0;
  /// Must have the number of labels in each path.
  std::optional<Dim> targets_spatial_dim;
  std::optional<Dim> out_spatial_dim;
};

/// The frames of the blanks before the first label, of that label, of the blanks after it, and so on.
TensorAndDim ctc_durations_from_path(const Tensor& path, const DurationOptions& options);
/// The frames of each run of blanks, in a path where each other frame is a label of its own.
TensorAndDim ctc_blank_durations_from_path(const Tensor& path, const DurationOptions& options);

}  // namespace dimtag
