// The half of attention that follows the energies.
#pragma once

#include <optional>

#include "ints.hpp"

namespace dimtag {

/// The sum of `values` along `axis`, weighted by the softmax of `energies`. With `last_visible`, each query
/// sees the positions up to that one.
Tensor weighted_by_softmax(const Tensor& energies, const Tensor& values, const Dim& axis,
                           const std::optional<Ints>& last_visible);

/// `source` with 0 in its padding, so that no gradient meets a NaN there.
Tensor zero_padded(const Tensor& source);

/// Throws unless `dims` include all that they depend on, and none depends on one of `axes`.
void require_sequences(const Dims& dims, const Dims& axes);

}  // namespace dimtag
