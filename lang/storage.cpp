#include "lang/storage.hpp"

#include <algorithm>

namespace dimfuzz {

const Parameter& any_storage_option() {
  static const Parameter any{.name = "a storage option",
                             .forms = {Form::flag, Form::natural, Form::text},
                             .fallback = Term{},
                             .role = Role::storage};
  return any;
}

// The rest is fixed by version 1 of the case format and the protocol. Nothing new goes here.

const Storage& jagged_storage() {
  using enum StorageOption::For;
  static const Storage storage{
      .options{{"jagged",
                "dim",
                {{"list"}, {"lengths"}, {"list"}, {"lengths"}, {"narrow"}, {"narrow_end"}},
                ragged},
               {"max_seqlen", "tensor", {Term{true}}, ragged},
               {"leading_ones", "tensor", {Term{true}}, dense}},
      .lacks{"nested", "dynamic", "partial", "name", "kind", "feature_dim", "dead-dim"},
      .max_ragged_dims = 1,
      .is_ragged_only = true,
      .is_batch_first = true,
      .has_named_dims = false};
  return storage;
}

const Parameter& storage_parameter(std::string_view statement, std::string_view keyword) {
  // A worker that says `"jagged": true` counts on these checks and defaults.
  static const std::vector<Parameter> parameters = [] {
    std::vector<Parameter> all;
    for (const StorageOption& option : jagged_storage().options) {
      Parameter& parameter = all.emplace_back(Parameter{option.name, {Form::flag}, Term{false}});
      parameter.role = Role::storage;
      if (option.values.front().is<bool>()) continue;
      parameter.forms = {Form::choice};
      parameter.fallback = Term{"offsets"};
      parameter.choices = {"offsets"};
      for (const Term& value : option.values) {
        const std::string_view choice = value.as<std::string>();
        if (!std::ranges::contains(parameter.choices, choice)) parameter.choices.push_back(choice);
      }
    }
    return all;
  }();
  const std::vector<StorageOption>& options = jagged_storage().options;
  const auto found = std::ranges::find_if(options, [&](const StorageOption& option) {
    return option.name == keyword && option.statement == statement;
  });
  return found == options.end() ? any_storage_option() : parameters[found - options.begin()];
}

}  // namespace dimfuzz
