#include "reference/ops/structure.hpp"

#include <fmt/ranges.h>

#include <algorithm>

namespace dimfuzz::reference {
namespace {

bool nest_alike(const Term& a, const Term& b) {
  if (!a.is<Term::List>() || !b.is<Term::List>()) return a.is<Term::List>() == b.is<Term::List>();
  return std::ranges::equal(a.as<Term::List>(), b.as<Term::List>(), nest_alike);
}

}  // namespace

Leaves leaves_of(const Call& call, const Term& structure) {
  Leaves leaves;
  for_each_term(structure, [&](const Term& term) {
    if (term.is<None>()) leaves.emplace_back(Handle{});
    if (term.is<Name>()) leaves.push_back(call.value(term));
  });
  return leaves;
}

Leaves leaves_like(const Call& call, const Term& structure, const Term& model) {
  require(nest_alike(structure, model), "the structures nest differently");
  return leaves_of(call, structure);
}

Dims listed_dims(const Leaves& leaves) {
  Dims dims;
  for (const Value& leaf : leaves) {
    if (const auto* dim = std::get_if<Dim>(&leaf)) dims = dims | Dims{*dim};
  }
  return dims;
}

Dims Replacements::replaced() const {
  Dims dims;
  for (const DimPair& entry : entries_) dims = dims | Dims{entry.first};
  return dims;
}

Dim Replacements::operator[](const Dim& dim) const {
  const auto found = std::ranges::find(entries_, dim, &DimPair::first);
  return found == entries_.end() ? dim : found->second;
}

Dim Replacements::original_of(const Dim& dim) const {
  const auto found = std::ranges::find(entries_, dim, &DimPair::second);
  return found == entries_.end() ? dim : found->first;
}

Tensor Replacements::apply(const Tensor& x) const {
  const Dims old = x.dims() & replaced();
  Type type = x.type().without(old);
  for (const Dim& dim : old) {
    require(contains_all(x.dims(), dim.dependencies()), "dim {} cannot be replaced without its rows {}", dim,
            dim.dependencies());
    type = type.with({(*this)[dim]});
  }
  return tabulate(type, [&](const Point& at) {
    Point from = at;
    for (const Dim& dim : old) from.set(dim, at[(*this)[dim]]);
    return x[from];
  });
}

std::vector<DimPair> nesting_order(std::vector<DimPair> pairs) {
  const auto is_ready = [&](const DimPair& pair) {
    const Dims rows = pair.first.dependencies() | pair.second.dependencies();
    return std::ranges::none_of(pairs, [&](const DimPair& other) {
      return contains(rows, other.first) || contains(rows, other.second);
    });
  };
  std::vector<DimPair> ordered;
  while (!pairs.empty()) {
    const auto ready = std::ranges::find_if(pairs, is_ready);
    require(ready != pairs.end(), "dims that are to merge depend on each other");
    ordered.push_back(*ready);
    pairs.erase(ready);
  }
  return ordered;
}

}  // namespace dimfuzz::reference
