#include "reference/values.hpp"

#include <span>

namespace dimfuzz::reference {
namespace {

void require_nesting(std::span<const Dim> dims, const Term& values, const Point& at) {
  if (dims.empty()) return require(!values.is<Term::List>(), "the values nest deeper than the dims");
  const Dim& outer = dims.front();
  require(values.is<Term::List>(), "the values lack a list for dim {}", outer);
  const auto& items = values.as<Term::List>();
  if (std::ssize(items) != outer.size(at)) {
    throw WrongLength(fmt::format("a list for dim {} has {} items where its size is {}", outer, items.size(),
                                  outer.size(at)));
  }
  if (dims.size() == 1 && std::ranges::none_of(items, &Term::is<Term::List>)) return;
  for (std::int64_t i = 0; i < std::ssize(items); ++i)
    require_nesting(dims.subspan(1), items[i], at.with(outer, i));
}

Term nest_below(std::span<const Dim> dims, const Point& at,
                const std::function<Term(const Point&)>& element) {
  if (dims.empty()) return element(at);
  Term::List items(dims.front().size(at));
  for (std::int64_t i = 0; i < std::ssize(items); ++i) {
    items[i] = nest_below(dims.subspan(1), at.with(dims.front(), i), element);
  }
  return {std::move(items)};
}

}  // namespace

Tensor from_values(const Type& type, const Term& values) {
  volume(type.dims);  // refuses too many dims before a point has to hold them
  for (auto outer = type.dims.begin(); outer != type.dims.end(); ++outer) {
    for (const Dim& inner : std::span(outer, type.dims.end())) {
      require(!contains(outer->dependencies(), inner), "dim {} must come after {}, which it depends on",
              *outer, inner);
    }
  }
  require_nesting(type.dims, values, {});
  return tabulate(type, [&](const Point& at) {
    const Term& item = *item_at(values, type.dims, at);
    return item.is<Name>() ? Number::unspecified(type.dtype) : Number::of_term(type.dtype, item);
  });
}

Term nest(const Dims& order, const std::function<Term(const Point&)>& element) {
  volume(order);
  return nest_below(order, {}, element);
}

const Term* item_at(const Term& values, const Dims& order, const Point& at) {
  const Term* item = &values;
  for (const Dim& dim : order) {
    if (!item->is<Term::List>() || at[dim] >= std::ssize(item->as<Term::List>())) return nullptr;
    item = &item->as<Term::List>()[at[dim]];
  }
  return item;
}

Term names_of(const Dims& dims) {
  Term::List names;
  for (const Dim& dim : dims) names.push_back(named(dim.name()));
  return {std::move(names)};
}

}  // namespace dimfuzz::reference
