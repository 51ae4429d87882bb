#include "targets/protocol_storage.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lang/error.hpp"
#include "lang/parse.hpp"
#include "lang/print.hpp"

namespace dimfuzz::protocol {
namespace {

/// In the order of StorageOption::For.
constexpr std::array<std::string_view, 4> scopes{"any", "ragged", "dense", "dynamic"};

Json value_json(const Term& value) {
  if (value.is<bool>()) return value.as<bool>();
  return value.is<std::int64_t>() ? Json(value.as<std::int64_t>()) : Json(value.as<std::string>());
}

Term value_from(const Json& json) {
  if (json.is_boolean()) return {json.get<bool>()};
  return json.is_string() ? Term{json.get<std::string>()} : Term{int_from(json)};
}

/// Findings are stored as text, so the parser must give back each option that the generator draws.
void require_spellable(const StorageOption& option, const Term& value) try {
  Step step = parse(option.statement == "dim" ? "x = dim(1)" : "x = tensor([], 'bool', True)").steps.front();
  if (std::ranges::contains(schema_of(step.op).parameters, option.name, &Parameter::name))
    throw BadInput("the language has that keyword already");
  step.set(option.name, value);
  if (parse(print(step)) != Case{{step}}) throw BadInput("that is no name");
} catch (const BadInput& error) {
  throw Fault(fmt::format("no case can give the storage option {:?}: {}", option.name, error.what()));
}

StorageOption option_from(const Json& json) {
  StorageOption option{json.at("name"), json.at("statement")};
  if (option.statement != "dim" && option.statement != "tensor")
    throw Fault(
        fmt::format(R"(the statement of the storage option {:?} must be "dim" or "tensor")", option.name));
  for (const Json& value : list_from(json.at("values")))
    require_spellable(option, option.values.emplace_back(value_from(value)));
  if (option.values.empty()) throw Fault(fmt::format("the storage option {:?} has no values", option.name));
  const auto* scope = std::ranges::find(scopes, json.value("applies_to", "any"));
  if (scope == scopes.end()) throw Fault(R"(applies_to must be "any", "ragged", "dense" or "dynamic")");
  option.applies_to = static_cast<StorageOption::For>(scope - scopes.begin());
  option.one_case_in = count_from(json.value("one_case_in", Json(0)));
  option.is_all_or_none = json.value("is_all_or_none", false);
  option.without = json.value("without", "");
  return option;
}

}  // namespace

Json storage_json(const Storage& storage) {
  Json json{{"options", Json::array()},
            {"lacks", storage.lacks},
            {"is_ragged_only", storage.is_ragged_only},
            {"is_batch_first", storage.is_batch_first},
            {"has_named_dims", storage.has_named_dims},
            {"has_half", storage.has_half},
            {"keeps_int32", storage.keeps_int32}};
  if (storage.max_ragged_dims) json["max_ragged_dims"] = *storage.max_ragged_dims;
  for (const StorageOption& option : storage.options) {
    Json values = Json::array();
    for (const Term& value : option.values) values.push_back(value_json(value));
    json["options"].push_back({{"name", option.name},
                               {"statement", option.statement},
                               {"values", std::move(values)},
                               {"applies_to", scopes[std::to_underlying(option.applies_to)]},
                               {"one_case_in", option.one_case_in},
                               {"is_all_or_none", option.is_all_or_none},
                               {"without", option.without}});
  }
  return json;
}

Storage storage_from(const Json& json) {
  Storage storage{.lacks = json.value("lacks", std::set<std::string>()),
                  .is_ragged_only = json.value("is_ragged_only", false),
                  .is_batch_first = json.value("is_batch_first", false),
                  .has_named_dims = json.value("has_named_dims", true),
                  .has_half = json.value("has_half", false),
                  .keeps_int32 = json.value("keeps_int32", false)};
  if (const Json most = json.value("max_ragged_dims", Json()); !most.is_null())
    storage.max_ragged_dims = count_from(most);
  const Json options = json.value("options", Json::array());
  for (const Json& option : list_from(options)) storage.options.push_back(option_from(option));
  return storage;
}

}  // namespace dimfuzz::protocol
