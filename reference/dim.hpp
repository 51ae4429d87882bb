// Dims, and points: coordinates by dim.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "lang/dtype.hpp"
#include "reference/invalid.hpp"

namespace dimfuzz::reference {

inline constexpr std::size_t max_rank = 12;
inline constexpr std::int64_t max_elements = 1 << 20;

class Dim;
class Point;
class Tensor;

/// A set of dims, or a list where an op speaks of their order.
using Dims = std::vector<Dim>;

/// Copies are the same dim. Every constructor makes one that is distinct from all others.
class Dim {
 public:
  explicit Dim(std::int64_t size);
  /// Unspecified sizes make an open dim, which can be compared with a target's but not used.
  explicit Dim(const Tensor& sizes);
  /// `stopped` is true where a subtraction would have gone below 0.
  Dim(const Tensor& sizes, const Tensor& stopped);

  [[nodiscard]] bool is_static() const { return data_->is_static; }
  [[nodiscard]] bool is_ragged() const { return !dependencies().empty(); }
  [[nodiscard]] bool is_open() const { return data_->is_open; }
  [[nodiscard]] const Dims& dependencies() const { return data_->dependencies; }
  [[nodiscard]] const Tensor& sizes() const;
  [[nodiscard]] std::int64_t largest() const {
    if (is_open()) refuse_open();
    return data_->largest;
  }
  /// The largest size if the point lacks a dim that this one depends on.
  [[nodiscard]] std::int64_t size(const Point& at) const;
  [[nodiscard]] bool stopped(const Point& at) const;

  /// For messages.
  [[nodiscard]] const std::string& name() const;
  /// A dim keeps the first name that it gets.
  void offer_name(const std::string& name) const;

  bool operator==(const Dim&) const = default;

 private:
  friend class Point;
  /// What is asked for each element. It is here so that those calls are inlined.
  struct Outline {
    Dims dependencies;
    std::int64_t largest = 0;
    bool is_static = false;
    bool is_open = false;
  };
  struct Data;

  [[nodiscard]] Data& data() const;
  [[noreturn]] static void refuse_open();

  std::shared_ptr<Outline> data_;
};

inline const std::string& format_as(const Dim& dim) { return dim.name(); }

class Point {
 public:
  // Most of a point's room is unused, so these neither clear nor copy all of it.
  Point() noexcept : count_(0) {}
  Point(const Point& other) noexcept { copy(other); }
  Point& operator=(const Point& other) noexcept {
    if (this != &other) copy(other);
    return *this;
  }

  [[nodiscard]] bool has(const Dim& dim) const { return find(dim) < count_; }
  [[nodiscard]] bool has_all(const Dims& dims) const;
  std::int64_t operator[](const Dim& dim) const {
    const std::size_t slot = find(dim);
    if (slot == count_) refuse_lacking(dim);
    return indices_[slot];
  }
  void set(const Dim& dim, std::int64_t index) {
    const std::size_t slot = find(dim);
    dims_.at(slot) = dim.data_.get();
    indices_[slot] = static_cast<std::int32_t>(std::clamp<std::int64_t>(index, -1, max_elements));
    count_ = std::max(count_, slot + 1);
  }
  [[nodiscard]] Point with(const Dim& dim, std::int64_t index) const {
    Point moved = *this;
    moved.set(dim, index);
    return moved;
  }
  [[nodiscard]] Point only(const Dims& dims) const;

 private:
  [[nodiscard]] std::size_t find(const Dim& dim) const {
    std::size_t slot = 0;
    while (slot < count_ && dims_[slot] != dim.data_.get()) ++slot;
    return slot;
  }
  void copy(const Point& other) {
    constexpr std::size_t usual_rank = 6;
    count_ = other.count_;
    count_ <= usual_rank ? copy_slots<usual_rank>(other) : copy_slots<2 * max_rank>(other);
  }
  template <std::size_t count>
  void copy_slots(const Point& other) {
    std::memcpy(static_cast<void*>(dims_.data()), static_cast<const void*>(other.dims_.data()),
                count * sizeof(void*));
    std::memcpy(indices_.data(), other.indices_.data(), count * sizeof(std::int32_t));
  }
  [[noreturn]] static void refuse_lacking(const Dim& dim);

  // Fixed, since points are copied for every element. An op indexes two operands at most.
  std::array<const void*, 2 * max_rank> dims_;
  std::array<std::int32_t, 2 * max_rank> indices_;
  std::size_t count_;
};

bool contains(const Dims& dims, const Dim& dim);
bool contains_all(const Dims& dims, const Dims& part);
bool same_set(const Dims& a, const Dims& b);
void require_distinct(const Dims& dims);
/// Whether they have a dim in common.
bool overlap(const Dims& a, const Dims& b);
/// The union, in order of first mention.
Dims operator|(Dims a, const Dims& b);
Dims operator-(Dims a, const Dims& b);
Dims operator&(Dims a, const Dims& b);
/// The same dims, with each after those that it depends on.
Dims nesting_order(const Dims& dims);
/// The product of the largest sizes. Throws TooLarge past the limits.
std::int64_t volume(const Dims& dims);

/// Row-major, with each dim at its largest size.
std::int64_t flat_index(const Dims& dims, const Point& at);
/// `at`, moved along `dims` to the cell that has this `flat_index`.
Point with_flat_index(Point at, const Dims& dims, std::int64_t index);

/// Extends `at` by every index of `dims` below its largest size, row-major.
void for_each_cell(const Dims& dims, const Point& at, const std::function<void(const Point&)>& visit);
/// The same, inside the sequences only.
void for_each_point(const Dims& dims, const Point& at, const std::function<void(const Point&)>& visit);
bool is_inside(const Dims& dims, const Point& at);

}  // namespace dimfuzz::reference
