// Nearly every result is right, and most are the reference's to the bit. One pass over the cells tells.
#pragma once

#include "check/verdict.hpp"

namespace dimfuzz {

struct QuickComparison {
  /// Every element is the wanted one as the target would store it.
  bool is_identical = true;
  /// The worst of what the padding holds; see `Held`.
  Term pad{0};
};

/// Returns nothing if the tensor may be wrong; the caller then compares in full. `axes` are the wanted dims
/// in the order of `got`, whose dtype and shape have been checked.
std::optional<QuickComparison> compare_quickly(const reference::Tensor& want, const reference::Dims& axes,
                                               const RawTensor& got);

inline bool is_same_type(const reference::Type& a, const reference::Type& b) {
  return a.dims == b.dims && a.dtype == b.dtype && a.sparse_dim == b.sparse_dim &&
         a.feature_dim == b.feature_dim;
}

/// Takes one more cell of the padding into account.
void note_padding(const reference::Number& junk, Term& worst);

}  // namespace dimfuzz
