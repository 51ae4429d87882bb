// Draws the batch for a model.
#pragma once

#include "edit/refit.hpp"
#include "generate/choices.hpp"
#include "targets/model.hpp"

namespace dimfuzz {

/// The model must have inputs.
ValidCase draw_model_case(Choices& choices, const Model& model);

}  // namespace dimfuzz
