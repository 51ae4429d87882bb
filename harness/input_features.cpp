#include "harness/input_features.hpp"

#include <algorithm>
#include <ranges>

namespace dimfuzz {
namespace {

using namespace reference;
using enum InputFeature;

InputFeatures when(bool holds, InputFeature feature) {
  return InputFeatures().set(std::to_underlying(feature), holds);
}

InputFeatures features_of(const Dim& dim) {
  const Dims& rows = dim.dependencies();
  return when(dim.is_ragged(), ragged) | when(!dim.is_static() && rows.empty(), dynamic) |
         when(rows.size() > 1 || std::ranges::any_of(rows, &Dim::is_ragged), nested) |
         when(!dim.is_open() && dim.largest() == 0, empty);
}

InputFeatures features_of(const Step& maker, const Held& held) {
  if (const auto* dim = std::get_if<Dim>(&held.value)) return features_of(*dim);
  const auto* tensor = std::get_if<Tensor>(&held.value);
  if (tensor == nullptr) return {};
  InputFeatures features =
      when(held.pad != Term{0}, padding) | when(tensor->type().sparse_dim.has_value(), sparse);
  for (const Dim& dim : tensor->dims()) features |= features_of(dim);
  if (maker.op != "tensor") return features;
  return features | when(maker.find("order") != nullptr, order) |
         when(maker.find("strides") != nullptr, strides) |
         when(maker.find("requires_grad") != nullptr, gradient);
}

}  // namespace

void FeatureNotes::note(const Step& step, const std::vector<Held>& results) {
  for (const auto& [name, held] : std::views::zip(step.results, results)) {
    if (const InputFeatures features = features_of(step, held); features.any()) by_name_[name] = features;
  }
}

InputFeatures FeatureNotes::of_inputs(const Step& step) const {
  InputFeatures features;
  for (const std::string& name : step.inputs()) {
    if (const auto known = by_name_.find(name); known != by_name_.end()) features |= known->second;
  }
  return features;
}

}  // namespace dimfuzz
