#include "run/mutate.hpp"

#include <algorithm>

namespace dimfuzz {
namespace {

constexpr std::int64_t block = Choices::block_size;

void scramble(std::span<std::uint8_t> bytes, Choices& choices) {
  std::ranges::generate(bytes, [&] { return choices.below(256); });
}

/// Fills the input up to whole blocks: one for the features, and at least one call. Returns their number.
std::int64_t complete(Input& input, Choices& choices) {
  const std::int64_t size = std::ssize(input);
  const std::int64_t blocks = std::max<std::int64_t>(2, (size + block - 1) / block);
  input.resize(blocks * block);
  scramble(std::span(input).subspan(size), choices);
  return blocks;
}

}  // namespace

Input mutated(Input input, Choices& choices, const std::function<void(std::span<std::uint8_t>)>& tweak) {
  const std::int64_t blocks = complete(input, choices);
  const auto start = input.begin() + (block * choices.between(1, blocks - 1));
  const std::span any(input.begin() + (block * choices.below(blocks)), block);
  Input added(start, start + block);
  switch (choices.below(6)) {
    case 0:
      tweak(any);
      break;
    case 1:
    case 2:
      // The first bytes pick the op, and the later ones its arguments.
      scramble(any.subspan(choices.below(block / 2)), choices);
      break;
    case 3:
      if (blocks > 2) input.erase(start, start + block);
      break;
    default:
      scramble(std::span(added).subspan(choices.happens(odds.evenly) ? 0 : choices.below(block)), choices);
      input.insert_range(start + block, added);
  }
  return input;
}

Input spliced(Input head, Input tail, Choices& choices) {
  const std::int64_t kept = choices.between(1, complete(head, choices));
  const std::int64_t skipped = choices.between(1, complete(tail, choices) - 1);
  head.resize(kept * block);
  head.append_range(std::span(tail).subspan(skipped * block));
  return head;
}

}  // namespace dimfuzz
