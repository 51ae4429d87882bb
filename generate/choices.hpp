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
  /// One byte for each choice, so that a mutation changes one decision.
  explicit Choices(std::span<const std::uint8_t> bytes) : bytes_(bytes) {}

  /// Reads bytes, and overwrites those of a failed try, so that they later give the same case at once.
  static Choices rewriting(std::span<std::uint8_t> bytes, std::uint64_t seed) {
    Choices choices(bytes);
    choices.rewritable_ = bytes;
    choices.spare_state_ = seed;
    return choices;
  }

  /// Each call of a case draws from a block of its own, so that bytes can be spliced between calls.
  static constexpr std::size_t block_size = 128;

  [[nodiscard]] bool is_exhausted() const { return bytes_ && bytes_->empty(); }

  /// Goes on to the next block of bytes, and says whether there is one. Without bytes, says `is_planned`.
  bool next_block(bool is_planned) {
    if (!bytes_) return is_planned;
    bytes_ = bytes_->subspan(std::min(bytes_->size(), block_size - used_));
    used_ = 0;
    is_in_blocks_ = true;
    if (!is_exhausted()) state_ = 0;
    return !is_exhausted();
  }

  /// Prepares another try at what was drawn since the copy `earlier`, and says whether there is one. A PRNG
  /// simply draws on. Bytes allow one only if the rest of their block can be rewritten.
  bool try_again(const Choices& earlier) {
    if (!bytes_ || earlier.is_exhausted()) return true;
    if (rewritable_.empty()) return false;
    const std::uint64_t spare_state = spare_state_;
    *this = earlier;
    spare_state_ = spare_state;
    for (std::uint8_t& byte : rewritable_.last(bytes_->size()) | std::views::take(block_size - used_))
      byte = mix(spare_state_ += golden_gamma);
    return true;
  }

  /// From 0 up to 1. It uses up no byte, so the bytes mean the same with and without such draws.
  double fraction_without_byte() {
    return static_cast<double>(mix((bytes_ ? spare_state_ : state_) += golden_gamma) >> 11) * 0x1p-53;
  }

  /// From 0 up to `count` - 1, which is at most 255 for bytes to reach all.
  std::int64_t below(std::int64_t count) { return static_cast<std::int64_t>(next() % count); }
  std::int64_t between(std::int64_t low, std::int64_t high) { return low + below(high - low + 1); }
  /// False for a byte of 0, so that "once more" comes to an end.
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
  Choices branch() {
    const std::uint64_t seed = next();
    return Choices(seed, next());
  }

 private:
  static constexpr std::uint64_t golden_gamma = 0x9e3779b97f4a7c15;

  /// The output function of SplitMix64.
  static std::uint64_t mix(std::uint64_t bits) {
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  std::uint64_t next() {
    // A call that needs more than its block goes on with numbers that depend on the bytes of that block.
    if (!bytes_ || (is_in_blocks_ && (used_ == block_size || bytes_->empty())))
      return mix(state_ += golden_gamma);
    if (bytes_->empty()) return 0;
    used_ = (used_ % block_size) + 1;
    const std::uint8_t byte = bytes_->front();
    bytes_ = bytes_->subspan(1);
    state_ = mix(state_ + byte);
    return byte;
  }

  std::uint64_t state_ = 0;
  std::optional<std::span<const std::uint8_t>> bytes_;
  std::span<std::uint8_t> rewritable_;
  std::uint64_t spare_state_ = 0;
  /// Of the current block.
  std::size_t used_ = 0;
  bool is_in_blocks_ = false;
};

}  // namespace dimfuzz
