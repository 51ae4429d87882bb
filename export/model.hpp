// The pytest file for a case that calls a model. It needs the Python package `dimfuzz`, as the model's file
// does.
#pragma once

#include "lang/case.hpp"

namespace dimfuzz {

/// `description` holds paragraphs of any text, and `target` is as `--target` names it.
std::string write_model_test(const std::string& name, const std::vector<std::string>& description,
                             const Case& program, const std::string& target);

}  // namespace dimfuzz
