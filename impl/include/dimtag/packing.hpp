// Ops that pack elements into one dim, and unpack them again.
#pragma once

#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct SelectOptions {
  /// Its padding counts as false.
  Tensor mask;
  /// One or more of the mask's dims.
  Dims dims;
  std::optional<Dim> out_dim;
};

/// Packs the elements where the mask is true, row-major in the order of `dims`, into a dim that is ragged
/// over the mask's other dims.
TensorAndDim masked_select(const Tensor& source, const SelectOptions& options);

struct ScatterOptions {
  Tensor mask;
  Dims dims;
  /// Has the sizes that `masked_select` would give.
  Dim in_dim;
  /// What the result holds where the mask is false; 0 by default.
  std::optional<Tensor> backup;
};

/// The reverse of `masked_select`.
Tensor masked_scatter(const Tensor& source, const ScatterOptions& options);

struct PackPaddedOptions {
  Dims dims;
  /// With two dims, packs the entries of the first longest first.
  bool enforce_sorted = false;
  std::optional<Dim> out_dim;
};

/// `masked_select` of all elements inside the sequences of `dims`.
TensorAndDim pack_padded(const Tensor& source, const PackPaddedOptions& options);

struct PadPackedOptions {
  Dim in_dim;
  Dims dims;
};

/// The reverse of `pack_padded` without `enforce_sorted`.
Tensor pad_packed(const Tensor& source, const PadPackedOptions& options);

}  // namespace dimtag
