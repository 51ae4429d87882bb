// Edits of the batch that a `model` step takes. `call` is the index of that step.
#pragma once

#include "lang/model.hpp"

namespace dimfuzz {

/// Applies `change` to each of its `sequences` steps.
Case with_each_input(Case program, std::size_t call, const std::function<void(Step&)>& change);
/// The lengths of a `sequences` step, then its `width` and `cut` where it has them.
std::vector<std::int64_t*> sizes_in(Step& input);

std::size_t batch_size_of(const Case& program, std::size_t call);
/// Keeps the sequences at these places, with their values.
Case with_only_sequences(Case program, std::size_t call, const std::vector<std::size_t>& kept);
/// Adds a sequence as long as the batch is wide, so that none is padded past the longest.
Case with_width_filled(Case program, std::size_t call);

}  // namespace dimfuzz
