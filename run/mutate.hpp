// Changes to libFuzzer's inputs that respect the blocks from which the generator draws its calls.
#pragma once

#include <functional>

#include "generate/choices.hpp"

namespace dimfuzz {

using Input = std::vector<std::uint8_t>;

/// Changes a few bytes in place.
using Tweak = std::function<void(std::span<std::uint8_t>)>;

/// As long as a case of the random engine.
Input random_input(Choices& choices);

/// Changes, adds, repeats or removes one block.
Input mutated(Input input, Choices& choices, const Tweak& tweak);

/// The traits and first calls of one case, and then the last calls of another.
Input spliced(Input head, Input tail, Choices& choices);

}  // namespace dimfuzz
