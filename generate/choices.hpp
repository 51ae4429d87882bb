// The one stream from which the generator draws every decision.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <ranges>
#include <span>
#include <vector>
#include "generate/odds.hpp"

namespace dimfuzz {

class Choices {
 public:
  /// Pseudo-random, and the same on every platform. Streams of one seed are independent.
  explicit Choices(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}
  /// One byte for each choice, so that a mutation changes one decision. Past their end, every choice is 0.
  explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  /// Each call of a case draws from a block of its own, so that bytes can be spliced between calls.
  static constexpr std::size_t block_size = 96;

  [[nodiscard]] bool is_exhausted() const { return bytes_ && bytes_->empty(); }

  /// Goes on to the next block of bytes, and says whether there is one. Without bytes, says `is_planned`.
  bool next_block(bool is_planned) {
    if (!bytes_) return is_planned;
    bytes_ = bytes_->subspan(std::min(bytes_->size(), block_size - used_));
    used_ = 0;
    is_in_blocks_ = true;
    state_ = bytes_->empty() ? 0 : bytes_->front();
    return !is_exhausted();
  }

  /// From 0 up to `count` - 1, which is at most 255 for bytes to reach all.
  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(next() % count); }
  std::int64_t between(std::int64_t low, std::int64_t high) { return low + below(high - low + 1); }
  /// False when the bytes have run out, so that "once more" comes to an end.
  bool happens(OneIn chance) { return below(chance.count) == chance.count - 1; }

  template <std::ranges::random_access_range Items>
  auto pick(const Items& items) {
    return std::ranges::begin(items)[below(std::ranges::ssize(items))];
  }
  template <class Item>
  Item pick(std::initializer_list<Item> items) {
    return items.begin()[below(std::ssize(items))];
  }

  template <class Item>
  std::vector<Item> shuffled(std::vector<Item> items) {
    for (std::int64_t i = 0; i + 1 < std::ssize(items); ++i)
      std::swap(items[i], items[between(i, std::ssize(items) - 1)]);
    return items;
  }

  /// Each item with a chance of two in three.
  template <class Item>
  std::vector<Item> some_of(std::vector<Item> items) {
    std::erase_if(items, [&](const Item&) { return happens(odds.often); });
    return items;
  }

  /// A stream for bulk data, which would otherwise shift all later decisions when a size changes.
  Choices branch() { return Choices(next()); }

 private:
  /// The output function of SplitMix64.
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t next() {
    // A call that needs more than its block does not eat into the next.
    if (!bytes_ || (is_in_blocks_ && used_ == block_size)) return mix(state_ += 0x9e3779b97f4a7c15);
    if (bytes_->empty()) return 0;
    used_ = (used_ % block_size) + 1;
    const std::uint8_t byte = bytes_->front();
    bytes_ = bytes_->subspan(1);
    return byte;
  }

  std::uint64_t state_ = 0;
  std::optional<std::span<const std::uint8_t>> bytes_;
  /// Of the current block.
  std::size_t used_ = 0;
  bool is_in_blocks_ = false;
};

}  // namespace dimfuzz
