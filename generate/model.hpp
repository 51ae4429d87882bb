// Draws the batch for a model.
#pragma once

#include "edit/refit.hpp"
#include "generate/choices.hpp"
#include "targets/model.hpp"

namespace dimfuzz {

/// The model's case of this number in the run of this seed. The model must have inputs.
ValidCase draw_model_case(Choices& choices, const Model& model, std::uint64_t seed, std::int64_t number);
/// The longest sequence, then the shortest. In a fresh process it shows a model that a short input changes
/// for good.
ValidCase extreme_case(const Model& model);

}  // namespace dimfuzz
