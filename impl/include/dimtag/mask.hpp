// Ranges, masks and counts of the positions inside sequences. Includes the ops that pack by a mask.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>

#include "dimtag/packing.hpp"
#include "dimtag/tensor.hpp"

namespace dimtag {

/// 0, 1, 2, ... along `dim` alone. The dtype defaults to that of its sizes; ints are sparse in `dim`.
Tensor range_over_dim(const Dim& dim, std::optional<DType> dtype = {});

struct StridedRangeOptions {
  /// Above 0. A tensor is not over the dim.
  std::variant<std::int64_t, Tensor> stride;
  std::optional<Dim> out_dim;
  DType dtype = at::kInt;
};

/// 0, `stride`, 2 × `stride`, ... below the size of `dim`, along a new dim. Ints are sparse in `dim`.
TensorAndDim range_over_dim_strided(const Dim& dim, const StridedRangeOptions& options);

/// Each position's index in `merge_dims` of `dims`. Ints are sparse in that merged dim.
Tensor range_over_merged_dims(const Dims& dims, DType dtype = at::kInt);

/// True inside the sequences and false in the padding, over the ragged ones of `dims` and the dims that
/// they depend on.
Tensor sequence_mask(const Dims& dims);

/// How many elements lie inside the sequences of `dims`, over the other dims that they depend on. Turning
/// `use_mask` off counts the padding too.
Tensor num_elements_of_shape(const Dims& dims, bool use_mask = true);

/// The share of the elements of `dims` that are no padding, or its inverse, as float32.
Tensor masked_fraction_of_shape(const Dims& dims, bool inverse = false);

/// Each size less 1, or 0 for an empty sequence. Sparse in `dim`.
Tensor last_frame_position_of_dim(const Dim& dim);

struct LinspaceOptions {
  Operand start = 0.0;
  Operand end = 1.0;
  DType dtype = at::kFloat;
};

/// Equal steps along each sequence, from `start` to one step before `end`.
Tensor linspace_over_dim(const Dim& dim, const LinspaceOptions& options = {});

/// The source with `mask_value` in the padding of `dims`, or of all its dims. The value gets no gradient.
Tensor copy_masked(const Tensor& source, const Operand& mask_value, const std::optional<Dims>& dims = {});

}  // namespace dimtag
