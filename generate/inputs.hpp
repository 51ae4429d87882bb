// Draws dims and tensors: one that the draft has, or a new literal. All may throw reference::Invalid.
#pragma once

#include "generate/draft.hpp"

namespace dimfuzz {

/// `dims` and all that they depend on.
reference::Dims with_rows(reference::Dims dims);
/// Those that none of the others depend on.
reference::Dims free_dims(const reference::Dims& dims);

/// A length from the small range in which edge cases are common.
std::int64_t draw_size(Draft& draft, Choices& choices);

reference::Dim draw_dim(Draft& draft);
/// A new dim with exactly these sizes, in the same form.
reference::Dim copy_of(Draft& draft, const reference::Dim& dim);
/// Another dim with the same sizes.
reference::Dim draw_twin(Draft& draft, const reference::Dim& dim);
/// `dims` and up to `extra` more, with those that they depend on, in random order.
reference::Dims draw_superset(Draft& draft, reference::Dims dims, std::int64_t extra);
/// Mostly keeps the dims that the kept ones depend on.
reference::Dims draw_subset(Draft& draft, const reference::Dims& dims);

DType draw_dtype(Draft& draft, DTypes allowed);
Term draw_number(Draft& draft, DType dtype);

/// A literal of these values, with any storage.
Operand draw_literal(Draft& draft, const reference::Tensor& value);
/// A tensor over at least `min_rank` dims.
Operand draw_tensor(Draft& draft, DTypes allowed, std::int64_t min_rank);
Operand draw_tensor_over(Draft& draft, const reference::Dims& dims, DType dtype);
/// A tensor over `features` and some other dims, with `features` as its `feature_dim`.
Operand draw_with_features(Draft& draft, const reference::Dim& features, DTypes allowed);

struct IntTensor {
  reference::Dims dims;
  /// The element at a point.
  std::function<std::int64_t(const reference::Point&, Choices&)> element;
  std::optional<reference::Dim> sparse_dim;
  /// Indices may have any junk in their padding. Sizes may not: a library allocates by it.
  bool are_indices = false;
  std::optional<DType> dtype;
};
Operand draw_ints(Draft& draft, const IntTensor& wanted);
/// Ints of 0 or more over these dims.
Operand draw_sizes(Draft& draft, const reference::Dims& dims);

}  // namespace dimfuzz
