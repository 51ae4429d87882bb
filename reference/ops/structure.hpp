// Nested structures as lists of leaves, and what becomes of their dims.
#pragma once

#include <utility>

#include "reference/call.hpp"

namespace dimfuzz::reference {

/// Tensors, dims, and handles for None.
using Leaves = std::vector<Value>;

/// Depth first.
Leaves leaves_of(const Call& call, const Term& structure);
/// The leaves of a structure that must nest like `model`.
Leaves leaves_like(const Call& call, const Term& structure, const Term& model);
/// The leaves that are dims, each once.
Dims listed_dims(const Leaves& leaves);

struct DimPair {
  Dim first;
  Dim second;

  bool operator==(const DimPair&) const = default;
};

/// Which dims give way to which others. A `dim_map` holds one.
class Replacements {
 public:
  void add(const Dim& old, const Dim& replacement) { entries_.emplace_back(old, replacement); }

  [[nodiscard]] const std::vector<DimPair>& entries() const { return entries_; }
  /// Those that give way.
  [[nodiscard]] Dims replaced() const;
  /// Both give the dim itself if there is no entry for it.
  [[nodiscard]] Dim operator[](const Dim& dim) const;
  [[nodiscard]] Dim original_of(const Dim& dim) const;

  /// The same elements at the same indices, over the replacements.
  [[nodiscard]] Tensor apply(const Tensor& x) const;

 private:
  std::vector<DimPair> entries_;
};

/// The same pairs, each after those whose dims it depends on.
std::vector<DimPair> nesting_order(std::vector<DimPair> pairs);

}  // namespace dimfuzz::reference
