// Ops that go by the order of the elements in each sequence. The padding ranks behind every element, and a
// sequence that holds NaN has unspecified results. Indices are int64, with their axis as `sparse_dim`.
#pragma once

#include <cstdint>
#include <optional>
#include <variant>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct SortOptions {
  Dim axis;
  bool descending = false;
};

struct Sorted {
  Tensor values;
  /// Where each value came from.
  Tensor indices;
  /// Replaces the axis, and has its sizes.
  Dim dim;
};

/// Equal elements keep their order.
Sorted sort(const Tensor& source, const SortOptions& options);

/// How many elements to keep: an int, or an int tensor over dims that are not ranked.
using KeepCount = std::variant<std::int64_t, Tensor>;

struct TopKOptions {
  /// One or more, ranked together.
  Dims axes;
  /// At most the product of the largest sizes of `axes`. Defaults to the sizes of `k_dim`.
  std::optional<KeepCount> k;
  std::optional<Dim> k_dim;
};

struct TopK {
  Tensor values;
  /// One for each axis.
  std::vector<Tensor> indices;
  Dim dim;
};

/// The `k` largest, largest first. Places past the length of a shorter sequence are unspecified.
TopK top_k(const Tensor& source, const TopKOptions& options);

struct TopKMaskOptions {
  Dim axis;
  KeepCount k;
};

/// True for the `k` largest of each sequence.
Tensor top_k_mask(const Tensor& values, const TopKMaskOptions& options);

struct TopPMaskOptions {
  Dim axis;
  /// From 0 to 1. A tensor has only dims of the source other than `axis`.
  Operand p;
  /// Also keeps the element that takes the sum past `p`.
  bool one_more = true;
  std::int64_t min_tokens_to_keep = 1;
};

/// True for as many of the largest of each sequence as sum to at most `p`.
Tensor top_p_mask(const Tensor& probs, const TopPMaskOptions& options);

/// Which side of its equals a value is put on.
enum class SearchSide { left, right };

struct SearchSortedOptions {
  Dim axis;
  SearchSide side = SearchSide::left;
  DType out_dtype = at::kInt;
};

/// Where each of `values` belongs in its ascending sequence. `values` has all other dims of `sorted_seq`.
Tensor search_sorted(const Tensor& sorted_seq, const Tensor& values, const SearchSortedOptions& options);

}  // namespace dimtag
