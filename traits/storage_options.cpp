#include "traits/storage_options.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "edit/edit.hpp"

namespace dimfuzz {

std::set<std::string> target_option_names(const Case& program) {
  std::set<std::string> names;
  for (const Step& step : program.steps) {
    for (const Argument& option : target_options(step)) names.insert(option.parameter);
  }
  return names;
}

const Argument* undeclared_option(const Step& step, const Storage& storage) {
  for (const Argument& given : target_options(step)) {
    const auto is_it = [&](const StorageOption& option) {
      return option.name == given.parameter && option.statement == step.op;
    };
    if (std::ranges::none_of(storage.options, is_it) && std::ranges::none_of(jagged_storage().options, is_it))
      return &given;
  }
  return nullptr;
}

std::optional<std::string> describe_absence(const Case& program, std::string_view option,
                                            const Storage& storage) {
  const auto declared = std::ranges::find(storage.options, option, &StorageOption::name);
  if (declared == storage.options.end() || declared->without.empty()) return std::nullopt;
  std::vector<std::string> names;
  for (const Step& step : program.steps) {
    if (is_literal(step) && step.find(option) != nullptr) names.append_range(step.results);
  }
  return fmt::format("{}{} {}", names.size() > 1 ? "each of " : "", fmt::join(names, ", "),
                     declared->without);
}

Case with_options_of_inputs(const Case& program, std::size_t index, Case edited) {
  const Case inputs = ancestry(program, index);
  for (Step& literal : edited.steps) {
    if (!is_literal(literal) || !std::ranges::contains(program.steps[index].results, literal.results.front()))
      continue;
    for (const Step& input : inputs.steps) {
      if (input.op != literal.op) continue;
      for (const Argument& option : target_options(input)) literal.set(option.parameter, option.term);
    }
  }
  return edited;
}

Case with_plain_storage(Case program) {
  for (Step& step : program.steps) {
    const OpSchema& schema = schema_of(step.op);
    std::erase_if(step.arguments,
                  [&](const Argument& given) { return schema[given.parameter].role == Role::storage; });
  }
  return program;
}

}  // namespace dimfuzz
