// The statements of the language itself. Storage options are checked, and then play no part.
#include <fmt/ranges.h>

#include "reference/call.hpp"
#include "reference/values.hpp"

namespace dimfuzz::reference {
namespace {

Results literal(const Call& call) {
  const Type type{call.dims("dims"), call.dtype("dtype"), call.optional_dim("sparse_dim"),
                  call.optional_dim("feature_dim")};
  require(!type.sparse_dim || !is_float(type.dtype), "a float tensor has no sparse_dim");
  require(!type.sparse_dim || !type.feature_dim, "a sparse tensor has no feature_dim");
  require(!type.feature_dim || contains(type.dims, *type.feature_dim), "feature_dim must be among {}",
          type.dims);
  require(!call.flag("requires_grad") || is_float(type.dtype), "only floats can require a gradient");
  require(!call.has("order") || same_set(call.dims("order"), type.dims), "order must list {}", type.dims);
  Number::of_term(type.dtype, call["pad"]);
  return {from_values(type, call["values"])};
}

}  // namespace

void define_language(Meanings& ops) {
  ops["dim"] = [](const Call& call) { return Results{call.amount(call["size"])}; };
  ops["tensor"] = literal;
  for (const auto* statement : {"drop", "collect", "expect", "expect_refusal"}) {
    ops[statement] = [](const Call&) { return Results{}; };
  }
}

}  // namespace dimfuzz::reference
