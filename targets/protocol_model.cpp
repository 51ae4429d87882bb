#include "targets/protocol_model.hpp"

namespace dimfuzz::protocol {
namespace {

ModelInput input_from(const Json& json) {
  const ModelInput input{count_from(json.at("min_length")), count_from(json.at("max_length")),
                         json.at("causal"), json.at("nan_padding")};
  if (input.min_length < 1 || input.min_length > input.max_length || input.max_length > INT32_MAX)
    throw Fault("the input of a model has no valid range of lengths");
  return input;
}

std::vector<Difference> differences_from(const Json& json) {
  std::vector<Difference> differences;
  for (const Json& pair : list_from(json)) differences.emplace_back(pair.at(0), float_from(pair.at(1)));
  return differences;
}

Breach breach_from(const Json& json) {
  Breach breach{.check = json.at("check"),
                .detail = json.at("detail"),
                .calls_before = count_from(json.at("calls_before")),
                .by_frame = differences_from(json.at("by_frame")),
                .by_layer = differences_from(json.at("by_layer"))};
  for (const Json& layer : list_from(json.at("layers"))) breach.layers.push_back(place_from(layer));
  if (breach.layers.empty() || breach.layers.front().module.empty()) throw Fault("a breach names no module");
  return breach;
}

}  // namespace

Place place_from(const Json& json) {
  const auto text_at = [&](std::size_t index) {
    return index < json.size() ? json[index].get<std::string>() : "";
  };
  return {json.at(0), count_from(json.at(1)), json.at(2), text_at(3), text_at(4)};
}

std::vector<Model> models_from(const Json& json) {
  std::vector<Model> models;
  for (const Json& entry : list_from(json)) {
    Model& model = models.emplace_back(Model{.name = entry.at("name"),
                                             .has_gradient = entry.at("gradient"),
                                             .takes_spare_width = entry.at("spare_width"),
                                             .frames_per_batch = count_from(entry.at("frames_per_batch")),
                                             .complaints = entry.at("complaints"),
                                             .notes = entry.at("notes")});
    for (const Json& input : list_from(entry.at("inputs"))) model.inputs.push_back(input_from(input));
    if (model.inputs.empty() && model.complaints.empty())
      throw Fault("a model has no input, and no complaint");
  }
  return models;
}

ModelCheck model_check_from(const Json& json) {
  ModelCheck check{count_from(json.at("elements")), count_from(json.at("elements_unspecified"))};
  if (json.contains("breach")) check.breach = breach_from(json.at("breach"));
  return check;
}

}  // namespace dimfuzz::protocol
