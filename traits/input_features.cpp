#include "traits/input_features.hpp"

#include <ranges>

#include "edit/edit.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {
namespace {

using enum Trait;

/// The trait that each InputFeature counts.
constexpr std::array<Trait, input_feature_names.size()> counted_traits{
    ragged, nested, dynamic, empty, order, strides, padding, sparse_dim, requires_grad};

InputFeatures features_of(const Step& maker, const Held& held) {
  InputFeatures features;
  for (const auto& [feature, trait] : std::views::enumerate(counted_traits))
    features[feature] = definition_of(trait).test({maker, &held});
  return features;
}

}  // namespace

InputFeatures features_of_inputs(const Case& program, std::size_t index,
                                 const std::vector<std::vector<Held>>& held) {
  InputFeatures features;
  for (const std::string& input : program.steps[index].inputs()) {
    const std::size_t maker = definition_of(program, input);
    for (const auto& [name, result] : std::views::zip(program.steps[maker].results, held[maker])) {
      if (name == input) features |= features_of(program.steps[maker], result);
    }
  }
  return features;
}

void FeatureNotes::note(const Step& step, const std::vector<Held>& results) {
  for (const auto& [name, held] : std::views::zip(step.results, results)) {
    if (const InputFeatures features = features_of(step, held); features.any()) by_name_[name] = features;
  }
}

InputFeatures FeatureNotes::of_inputs(const Step& step) const {
  InputFeatures features;
  for (const std::string& input : step.inputs()) {
    if (const auto known = by_name_.find(input); known != by_name_.end()) features |= known->second;
  }
  return features;
}

}  // namespace dimfuzz
