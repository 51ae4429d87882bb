// Changes to libFuzzer's inputs that respect the blocks from which the generator draws its calls.
#pragma once

#include <functional>

#include "generate/choices.hpp"

namespace dimfuzz {

using Input = std::vector<std::uint8_t>;

/// Changes, adds, repeats or removes one block. `tweak` changes a few bytes in place.
Input mutated(Input input, Choices& choices, const std::function<void(std::span<std::uint8_t>)>& tweak);

/// The features and first calls of one case, and then the last calls of another.
Input spliced(Input head, Input tail, Choices& choices);

}  // namespace dimfuzz
