// Checks the cases that call a model.
#pragma once

#include "check/verdict.hpp"

namespace dimfuzz {

Verdict examine_models(Target& target, const Case& program);

/// The submodules that go wrong in a failure, or none if it has no breach.
std::set<std::string> wrong_layers(const Failure& failure);

}  // namespace dimfuzz
