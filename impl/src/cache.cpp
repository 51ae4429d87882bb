#include "dimtag/cache.hpp"

#include <utility>

#include "layout.hpp"

namespace dimtag {
namespace {

constexpr std::size_t op_cache_capacity = 32;

/// Whether an op gives the same result on either dim.
bool interchangeable(const Dim& a, const Dim& b) {
  if (a == b) return true;
  if (a.max_size() != b.max_size() || a.is_static() != b.is_static()) return false;
  if (a.is_static()) return true;
  if (!std::ranges::is_permutation(a.dependencies(), b.dependencies())) return false;
  const Tensor sizes = b.sizes();
  return a.sizes().dtype() == sizes.dtype() && a.sizes().raw_as(sizes.dims()).equal(sizes.raw());
}

/// The dims that `dims` depend on, directly or not.
Dims ancestors_of(const Dims& dims) {
  Dims ancestors;
  for (const Dim& dim : dims) {
    ancestors = united(united(std::move(ancestors), dim.dependencies()), ancestors_of(dim.dependencies()));
  }
  return ancestors;
}

}  // namespace

/// Holds no Dim. It names dims by their slot in a table: the key's dims, then their ancestors, then the
/// dims that the op made. A hit fills that table for the caller.
class Cache::Entry {
 public:
  Entry(const CacheKey& key, const Tensor& result)
      : parts_(key.parts), key_size_(key.dims.size()), raw_(result.raw()) {
    Dims table = chained(key.dims, ancestors_of(key.dims));
    for (const Dim& dim : table) given_.emplace_back(dim);
    dims_ = slots_of(result.dims(), table);
    if (result.sparse_dim()) sparse_dim_ = slot_of(*result.sparse_dim(), table);
    if (result.feature_dim()) feature_dim_ = slot_of(*result.feature_dim(), table);
  }

  [[nodiscard]] bool is_dead() const { return std::ranges::any_of(given_, &WeakDim::expired); }

  /// If `key` matches, the caller's table as far as the made dims.
  [[nodiscard]] std::optional<Dims> match(const CacheKey& key) const {
    if (key.dims.size() != key_size_ || key.parts != parts_) return std::nullopt;
    Dims stored;
    for (const WeakDim& weak : given_) {
      std::optional<Dim> dim = weak.lock();
      if (!dim) return std::nullopt;
      stored.push_back(*std::move(dim));
    }
    Dims table = stored;
    std::ranges::copy(key.dims, table.begin());
    for (Slot i = 0; i < key_size_; ++i) {
      if (!interchangeable(stored[i], table[i])) return std::nullopt;
      for (Slot j = 0; j < table.size(); ++j) {
        if ((stored[i] == stored[j]) != (table[i] == table[j])) return std::nullopt;
      }
    }
    return table;
  }

  [[nodiscard]] Tensor result_on(Dims table) const {
    const auto dim_at = [&](Slot slot) { return table[slot]; };
    const auto dims_at = [&](const std::vector<Slot>& slots) {
      return slots | std::views::transform(dim_at) | std::ranges::to<Dims>();
    };
    for (const Made& made : made_) {
      table.push_back(made.sizes.defined() ? Dim(Tensor(made.sizes, dims_at(made.dependencies)), made.options)
                                           : Dim(made.max_size, made.options));
    }
    return {raw_,
            dims_at(dims_),
            {.sparse_dim = sparse_dim_.transform(dim_at), .feature_dim = feature_dim_.transform(dim_at)}};
  }

 private:
  using Slot = std::size_t;

  struct Made {
    DimOptions options;
    std::int64_t max_size;
    /// Undefined for a static dim.
    at::Tensor sizes;
    std::vector<Slot> dependencies;
  };

  /// Adds a dim that is not in the table yet as a made one, after those that it depends on.
  Slot slot_of(const Dim& dim, Dims& table) {
    if (const auto found = std::ranges::find(table, dim); found != table.end()) return found - table.begin();
    std::vector<Slot> dependencies = slots_of(dim.dependencies(), table);
    made_.push_back({.options = {.name = dim.name(), .kind = dim.kind()},
                     .max_size = dim.max_size(),
                     .sizes = dim.is_static() ? at::Tensor() : dim.sizes().raw(),
                     .dependencies = std::move(dependencies)});
    table.push_back(dim);
    return table.size() - 1;
  }

  std::vector<Slot> slots_of(const Dims& dims, Dims& table) {
    std::vector<Slot> slots;
    slots.reserve(dims.size());
    for (const Dim& dim : dims) slots.push_back(slot_of(dim, table));
    return slots;
  }

  std::vector<CacheKey::Part> parts_;
  std::size_t key_size_;
  std::vector<WeakDim> given_;
  std::vector<Made> made_;
  at::Tensor raw_;
  std::vector<Slot> dims_;
  std::optional<Slot> sparse_dim_;
  std::optional<Slot> feature_dim_;
};

Cache::Cache(std::size_t capacity) : capacity_(capacity) {}
Cache::~Cache() = default;

std::optional<Tensor> Cache::get(const CacheKey& key) {
  const std::scoped_lock lock(mutex_);
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (std::optional<Dims> table = entry->match(key)) {
      entries_.splice(entries_.begin(), entries_, entry);
      return entry->result_on(*std::move(table));
    }
  }
  return std::nullopt;
}

void Cache::put(const CacheKey& key, const Tensor& result) {
  const std::scoped_lock lock(mutex_);
  // Dead entries go first, so that they never push out a live one.
  entries_.remove_if([&](const Entry& entry) { return entry.is_dead() || entry.match(key); });
  entries_.emplace_front(key, result);
  if (entries_.size() > capacity_) entries_.pop_back();
}

std::size_t Cache::size() const {
  const std::scoped_lock lock(mutex_);
  return entries_.size() - std::ranges::count_if(entries_, &Entry::is_dead);
}

void Cache::clear() {
  const std::scoped_lock lock(mutex_);
  entries_.clear();
}

Cache& op_cache() {
  static Cache cache(op_cache_capacity);
  return cache;
}

void clear_caches() { op_cache().clear(); }

}  // namespace dimtag
