// The statements of the language itself. Storage options are checked, and then play no part.
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "lang/model.hpp"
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

void require_ints_from(std::int64_t least, const Call& call, std::string_view parameter) {
  constexpr std::int64_t most = INT32_MAX;
  for (const Term& item : call[parameter].items()) {
    require(item.is<std::int64_t>() && item.as<std::int64_t>() >= least && item.as<std::int64_t>() <= most,
            "'{}' of sequences takes ints from {} to {}", parameter, least, most);
  }
}

/// Holds the size of the batch. Only the target knows the values, and what its model makes of them.
Results sequences(const Call& call) {
  require_ints_from(1, call, "lengths");
  require_ints_from(0, call, "seeds");
  const Lengths lengths = lengths_of(call.step());
  require(!lengths.empty() && lengths.size() <= max_sequences, "a batch has 1 to {} sequences",
          max_sequences);
  require(seeds_of(call.step()).size() == lengths.size(), "give one seed for each length");
  require(width_of(call.step()) >= std::ranges::max(lengths), "'width' is below the greatest length");
  require(!call.has("cut") || call.integer("cut") < lengths.front(), "'cut' must be below the first length");
  return {Handle{Kind::sequences, lengths.size()}};
}

Results model(const Call& call) {
  std::set<std::size_t> batch_sizes;
  for (const Term& input : call["inputs"].items())
    batch_sizes.insert(std::any_cast<std::size_t>(std::get<Handle>(call.value(input)).content));
  require(batch_sizes.size() == 1, "all inputs of a model must have the same number of sequences");
  return {};
}

}  // namespace

void define_language(Meanings& ops) {
  ops["dim"] = [](const Call& call) { return Results{call.amount(call["size"])}; };
  ops["tensor"] = literal;
  ops["sequences"] = sequences;
  ops["model"] = model;
  for (const auto* statement : {"drop", "collect", "expect", "expect_refusal"}) {
    ops[statement] = [](const Call&) { return Results{}; };
  }
}

}  // namespace dimfuzz::reference
