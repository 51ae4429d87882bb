// Drives dimtag's cache through put, get, drop and eviction, against a plain list of entries.
#include "dimtag/cache.hpp"

#include <ATen/ops/full.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>
#include <rapidcheck/gtest.h>
#include <rapidcheck/state.h>

#include <algorithm>
#include <array>
#include <utility>

namespace dimfuzz {
namespace {

using dimtag::Dim;
using dimtag::Dims;
using dimtag::Tensor;

constexpr std::size_t capacity = 3;

/// The sizes of a dim. Dims of one shape share entries. The first three agree in their largest size.
enum class Shape { static_two, scalar_two, ragged_two, static_three };
constexpr std::array shapes{Shape::static_two, Shape::static_two, Shape::scalar_two,
                            Shape::ragged_two, Shape::ragged_two, Shape::static_three};

/// The program holds one dim in each slot, of the shape with that index.
using Slot = std::size_t;

struct Key {
  std::vector<Slot> slots;
  std::int64_t part = 0;

  [[nodiscard]] bool matches(const Key& other) const {
    const auto shape = [](Slot slot) { return shapes[slot]; };
    return part == other.part && std::ranges::equal(slots, other.slots, {}, shape, shape) &&
           (slots.front() == slots.back()) == (other.slots.front() == other.slots.back());
  }
};

std::ostream& operator<<(std::ostream& out, const Key& key) {
  return out << rc::toString(key.slots) << ", " << key.part;
}

struct Model {
  struct Entry {
    Key key;
    std::int64_t value;
  };
  /// The most recently used comes first.
  std::vector<Entry> entries;
  std::int64_t puts = 0;

  [[nodiscard]] std::optional<Entry> find(const Key& key) const {
    const auto found =
        std::ranges::find_if(entries, [&](const Entry& entry) { return entry.key.matches(key); });
    return found == entries.end() ? std::nullopt : std::optional(*found);
  }

  void move_to_front(const Entry& used) {
    std::erase_if(entries, [&](const Entry& entry) { return entry.key.matches(used.key); });
    entries.insert(entries.begin(), used);
    if (entries.size() > capacity) entries.pop_back();
  }
};

struct System {
  dimtag::Cache cache{capacity};
  Dim batch{2};
  Dims dims;

  System() {
    for (const Shape shape : shapes) dims.push_back(new_dim(shape));
  }

  [[nodiscard]] Dim new_dim(Shape shape) const {
    if (shape == Shape::scalar_two) return Dim(Tensor(at::full({}, 2, at::kInt), {}));
    if (shape == Shape::ragged_two) return Dim(Tensor(at::full({2}, 2, at::kInt), {batch}));
    return Dim(shape == Shape::static_two ? 2 : 3);
  }

  [[nodiscard]] dimtag::CacheKey key_for(const Key& key) const {
    dimtag::CacheKey real{.parts = {key.part}};
    for (const Slot slot : key.slots) real.dims.push_back(dims[slot]);
    return real;
  }
};

/// Mentions the key's dims in every way that could keep them alive: as an axis, as the `sparse_dim`, and
/// through a new dim that is ragged over one of them.
Tensor result_for(const dimtag::CacheKey& key, const Dim& batch, std::int64_t value) {
  const Dim& first = key.dims.front();
  const Dim made(Tensor(at::full({first.max_size()}, 1, at::kInt), {first}));
  Dims dims{first, made};
  if (first.is_ragged()) dims.push_back(batch);
  std::vector<std::int64_t> shape;
  for (const Dim& dim : dims) shape.push_back(dim.max_size());
  return {at::full(shape, value, at::kLong), dims, {.sparse_dim = key.dims.back()}};
}

Slot any_slot() { return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<Slot>(0, shapes.size())); }

/// Half the time a twin of an entry's key, since unrelated keys would seldom hit.
Key any_key(const Model& model) {
  if (!model.entries.empty() && *rc::gen::arbitrary<bool>()) {
    Key twin = (*rc::gen::elementOf(model.entries)).key;
    if (*rc::gen::arbitrary<bool>()) twin.slots.front() = any_slot();
    return twin;
  }
  Key key{.slots = {any_slot()}, .part = *rc::gen::element(0, 1)};
  if (*rc::gen::arbitrary<bool>()) key.slots.push_back(any_slot());
  return key;
}

using Command = rc::state::Command<Model, System>;

struct Put : Command {
  Key key;
  explicit Put(const Model& model) : key(any_key(model)) {}

  void apply(Model& model) const override { model.move_to_front({key, model.puts++}); }
  void run(const Model& model, System& system) const override {
    const dimtag::CacheKey real = system.key_for(key);
    system.cache.put(real, result_for(real, system.batch, model.puts));
    RC_ASSERT(system.cache.size() == nextState(model).entries.size());
  }
  void show(std::ostream& out) const override { out << "put(" << key << ")"; }
};

struct Get : Command {
  Key key;
  explicit Get(const Model& model) : key(any_key(model)) {}

  void apply(Model& model) const override {
    if (const auto hit = model.find(key)) model.move_to_front(*hit);
  }
  void run(const Model& model, System& system) const override {
    const dimtag::CacheKey real = system.key_for(key);
    const std::optional<Tensor> got = system.cache.get(real);
    const std::optional<Model::Entry> want = model.find(key);
    RC_ASSERT(got.has_value() == want.has_value());
    if (!got) return;

    RC_ASSERT(got->raw().max().item<std::int64_t>() == want->value);
    RC_ASSERT(got->dims()[0] == real.dims.front());
    RC_ASSERT(got->sparse_dim() == real.dims.back());
    RC_ASSERT(std::ranges::contains(got->dims(), system.batch) == real.dims.front().is_ragged());
    const Dim& made = got->dims()[1];
    RC_ASSERT(made.dependencies() == Dims{real.dims.front()});
    RC_ASSERT(made != system.cache.get(real)->dims()[1]);
  }
  void show(std::ostream& out) const override { out << "get(" << key << ")"; }
};

/// A slot's dim dies, and a new one of the same shape takes its place.
struct Drop : Command {
  Slot slot = any_slot();

  void apply(Model& model) const override {
    std::erase_if(model.entries,
                  [&](const Model::Entry& entry) { return std::ranges::contains(entry.key.slots, slot); });
  }
  void run(const Model& model, System& system) const override {
    const dimtag::WeakDim dropped(system.dims[slot]);
    system.dims[slot] = system.new_dim(shapes[slot]);
    RC_ASSERT(dropped.expired());
    RC_ASSERT(system.cache.size() == nextState(model).entries.size());
  }
  void show(std::ostream& out) const override { out << "drop(" << slot << ")"; }
};

RC_GTEST_PROP(Cache, BehavesLikeAListOfItsMostRecentlyUsedEntries, ()) {
  System system;
  rc::state::check(Model{}, system, rc::state::gen::execOneOfWithArgs<Put, Put, Get, Get, Drop>());
}

}  // namespace
}  // namespace dimfuzz
