// A cache for results that follow from dims.
#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "dimtag/tensor.hpp"

namespace dimtag {

struct CacheKey {
  using Part = std::variant<std::int64_t, double, std::string>;

  /// Compared by size: dims match if they are alike in being static, depend on the same dims, and have
  /// the same sizes of the same dtype. Keys must also agree on which of their dims are one and the same.
  Dims dims;
  /// Compared by value.
  std::vector<Part> parts;
};

/// Keeps the most recently used results, and no dim alive. An entry lasts only as long as the dims that
/// it was put with. Safe to share between threads.
class Cache {
 public:
  explicit Cache(std::size_t capacity);
  ~Cache();

  /// The result for a matching key, on the dims of `key`. A dim of the result that is neither in the key
  /// nor one that those depend on counts as made by the op, and is made anew on each hit.
  std::optional<Tensor> get(const CacheKey& key);
  /// Replaces the entry for a matching key, or else evicts the least recently used one if need be.
  void put(const CacheKey& key, const Tensor& result);

  template <class Compute>
  Tensor get_or_compute(const CacheKey& key, const Compute& compute) {
    if (std::optional<Tensor> hit = get(key)) return *std::move(hit);
    Tensor result = compute();
    put(key, result);
    return result;
  }

  /// The number of entries whose dims are alive.
  [[nodiscard]] std::size_t size() const;
  void clear();

 private:
  class Entry;

  std::size_t capacity_;
  mutable std::mutex mutex_;
  /// The most recently used comes first.
  std::list<Entry> entries_;
};

/// The cache that the library's own ops share.
Cache& op_cache();

/// Empties every cache of the library. This frees memory and changes no result.
void clear_caches();

}  // namespace dimtag
