// What the commands say of a target's models.
#pragma once

#include "check/verdict.hpp"

namespace dimfuzz::cli {

/// Those of these names, or all without any. Throws BadInput for an unknown name, or if none can be checked.
std::vector<Model> models_named(const std::vector<std::string>& names, const Capabilities& target);

/// On stderr: what is not checked, and why.
void print_notes(const std::vector<Model>& models);
std::vector<std::string> complaints_about(const std::vector<Model>& models);
/// A sentence for each model that was checked too little, since the others' counts would hide that.
std::vector<std::string> gaps_in(const std::vector<Model>& models, const Tally& tally, double min_share);

/// For `dimfuzz ops`.
void list_models(const std::vector<Model>& models, bool as_json);

}  // namespace dimfuzz::cli
