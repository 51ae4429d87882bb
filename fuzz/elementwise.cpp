#include "fuzz/call.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// `dim_order` lists the dims of the result.
void by_kind(CallDraft& call) {
  if (call["kind"].as<std::string>().starts_with("logical")) call.require_dtypes(DTypes::boolean);
  Dims dims;
  for (const char* operand : {"a", "b"}) {
    if (call[operand].is<Name>()) dims = dims | call.values().tensor(operand).dims();
  }
  call.omit("dim_order");
  if (call.draft.uses(Feature::order)) call.set("dim_order", names_of(call.draft.choices.shuffled(dims)));
}

}  // namespace

void elementwise_recipes(Recipes& recipes) {
  for (const char* op : {"combine", "compare", "combine_bc", "compare_bc"}) recipes[op] = by_kind;
}

}  // namespace dimfuzz
