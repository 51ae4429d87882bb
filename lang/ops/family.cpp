#include "lang/ops/family.hpp"

#include <algorithm>

namespace dimfuzz {
namespace ops {
namespace {

bool takes_floats(const Parameter& parameter) {
  const auto is_data = [](Form form) {
    return form == tensor || form == tensors || form == tensor_and_dim || form == structure;
  };
  return contains(parameter.dtypes, DType::float32) && std::ranges::any_of(parameter.forms, is_data);
}

}  // namespace

OpSchema& Family::op(std::string_view name, Parameters positional, const Parameters& keywords,
                     std::vector<Kind> results) {
  const std::size_t count = positional.size();
  positional.append_range(keywords);
  const bool has_gradient = std::ranges::any_of(positional, takes_floats);
  OpSchema& schema =
      table_.emplace_back(name, name_, std::move(positional), count, std::move(results), has_gradient);
  schema.purpose = purpose;
  schema.cost = cost;
  return schema;
}

}  // namespace ops

std::span<const OpSchema> all_schemas() {
  static const std::vector<OpSchema> schemas = [] {
    using namespace ops;
    std::vector<OpSchema> table;
    declare_language({table, "language"});
#define DIMFUZZ_ADD(name) declare_##name({table, #name});
    DIMFUZZ_FAMILIES(DIMFUZZ_ADD)
#undef DIMFUZZ_ADD
    return table;
  }();
  return schemas;
}

}  // namespace dimfuzz
