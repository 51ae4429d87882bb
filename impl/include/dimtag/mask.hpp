// Ops that make masks, and ops that pack and unpack by them.
#pragma once

#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

/// 0, 1, 2, ... along `dim` alone. The dtype defaults to that of its sizes; ints are sparse in `dim`.
Tensor range_over_dim(const Dim& dim, std::optional<DType> dtype = {});

/// True inside the sequences and false in the padding, over the ragged ones of `dims` and the dims that
/// they depend on.
Tensor sequence_mask(const Dims& dims);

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

}  // namespace dimtag
