// What the failure of a model may need, and what it means in words.
#pragma once

#include "explain/experiment.hpp"
#include "explain/needs.hpp"

namespace dimfuzz {

/// The need of a failure that goes away when a batch mate is as long as the batch is wide.
inline constexpr std::string_view width_need = "width";

std::vector<Experiment> model_experiments(const Case& program, const Failure& failure);

/// A shrunk case often has one frame, which shows no pattern. Takes the differences by frame from a longer
/// one.
void lengthen_frame_profile(Trials& trials, const Case& program, Failure& failure);

/// Such as "a sequence's result depends on its padding".
std::string broken_law(const Failure& failure, const std::vector<Need>& needs);

}  // namespace dimfuzz
