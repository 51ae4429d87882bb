#include "traits/storage_options.hpp"

#include <algorithm>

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

Case with_plain_storage(Case program) {
  for (Step& step : program.steps) {
    const OpSchema& schema = schema_of(step.op);
    std::erase_if(step.arguments,
                  [&](const Argument& given) { return schema[given.parameter].role == Role::storage; });
  }
  return program;
}

}  // namespace dimfuzz
