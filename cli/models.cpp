#include "cli/models.hpp"

#include <fmt/ranges.h>

#include <nlohmann/json.hpp>
#include <ranges>

#include "lang/error.hpp"
#include "report/shortfalls.hpp"

namespace dimfuzz::cli {

std::vector<Model> models_named(const std::vector<std::string>& names, const Capabilities& target) {
  for (const std::string& name : names) {
    if (target.find_model(name) != nullptr) continue;
    throw BadInput(fmt::format("the target has no model '{}'; it has {}", name,
                               fmt::join(target.models | std::views::transform(&Model::name), ", ")));
  }
  std::vector<Model> models = target.models;
  std::erase_if(models, [&](const Model& model) {
    return !names.empty() && !std::ranges::contains(names, model.name);
  });
  if (std::ranges::all_of(models, [](const Model& model) { return model.inputs.empty(); })) {
    throw BadInput(fmt::to_string(
        fmt::join(complaints_about(models) | std::views::transform(as_clause), "\ndimfuzz: ")));
  }
  return models;
}

void print_notes(const std::vector<Model>& models) {
  for (const Model& model : models) {
    for (const std::string& sentence : model.complaints) fmt::println(stderr, "{}", sentence);
    for (const std::string& sentence : model.notes) fmt::println(stderr, "{}", sentence);
  }
}

std::vector<std::string> complaints_about(const std::vector<Model>& models) {
  return {std::from_range, models | std::views::transform(&Model::complaints) | std::views::join};
}

std::vector<std::string> gaps_in(const std::vector<Model>& models, const Tally& tally, double min_share) {
  std::vector<std::string> gaps;
  for (const Model& model : models) {
    if (model.inputs.empty()) continue;
    const OpTally counts = tally.by_op.contains(model.name) ? tally.by_op.at(model.name) : OpTally();
    const auto few = too_few_checked(counts.steps_checked, counts.steps, model.name + " case", min_share);
    if (counts.steps_checked == 0 && counts.elements > 0) {
      gaps.push_back(fmt::format("The results of the model {} are all NaN or inf.", model.name));
    } else if (models.size() > 1 && (few || counts.steps_checked == 0)) {
      gaps.push_back(few.value_or(fmt::format("Nothing was compared for the model {}.", model.name)));
    }
  }
  return gaps;
}

void list_models(const std::vector<Model>& models, bool as_json) {
  for (const Model& model : models) {
    const auto ranges = model.inputs | std::views::transform([](const ModelInput& input) {
                          return std::array{input.min_length, input.max_length};
                        }) |
                        std::ranges::to<std::vector>();
    if (as_json) {
      const nlohmann::ordered_json line{{"op", model.name},
                                        {"family", "model"},
                                        {"supported", !ranges.empty()},
                                        {"gradient", model.has_gradient},
                                        {"lengths", ranges}};
      fmt::println("{}", line.dump());
    } else {
      const char* checked = model.has_gradient ? "results and gradients are checked" : "results are checked";
      fmt::println("{}: {}", model.name, ranges.empty() ? "cannot be checked" : checked);
      for (const auto& [shortest, longest] : ranges)
        fmt::println("  an input of length {} to {}", shortest, longest);
    }
  }
  std::fflush(stdout);
  print_notes(models);
}

}  // namespace dimfuzz::cli
