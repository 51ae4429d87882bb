#include "generate/inputs.hpp"

#include <algorithm>
#include <limits>
#include <ranges>

#include "edit/edit.hpp"
#include "generate/elements.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// Favours the last items, so that results feed further ops and dim expressions grow deep.
template <class Item>
Item pick_recent(Choices& choices, const std::vector<Item>& items) {
  return choices.happens(odds.evenly) ? choices.pick(items) : items.back();
}

bool fits_a_literal(const Draft& draft, const Dims& dims) {
  return volume(dims) <= odds.max_literal_elements * draft.room();
}

/// For such a target only `draw_sequences` makes ragged dims, since a second one would be refused.
bool has_one_ragged_dim(const Draft& draft) {
  return draft.storage().is_ragged_only && draft.storage().max_ragged_dims == 1;
}

void draw_storage_options(Draft& draft, Step& step, bool is_ragged, bool is_dynamic) {
  using enum StorageOption::For;
  const StorageOption::For kind = is_ragged ? ragged : dense;
  for (const StorageOption* option : draft.storage_options()) {
    const bool applies =
        option->applies_to == dynamic ? is_dynamic : option->applies_to == any || option->applies_to == kind;
    if (option->statement != step.op || !applies) continue;
    // A model mostly stores all its tensors in one way.
    const bool is_given =
        draft.choices.happens(odds.storage_option) || draft.uses(Habit::sequences, odds.often);
    if (option->is_all_or_none || is_given) step.set(option->name, draft.choices.pick(option->values));
  }
}

Term draw_junk(Draft& draft, DType dtype) {
  if (dtype == DType::boolean) return {true};
  if (is_float(dtype) && draft.uses(Trait::nonfinite_padding))
    return {draft.choices.pick({not_a_number, infinity, -infinity})};
  return {draft.choices.pick({99, -99, 1})};
}

/// With its dims in the order (batch, time, ...).
Tensor with_sequences_first(const Tensor& value) {
  const auto time = std::ranges::find_if(value.dims(), &Dim::is_ragged);
  if (time == value.dims().end()) return value;
  Type type = value.type();
  type.dims = (time->dependencies() & value.dims()) | Dims{*time} | value.dims();
  return tabulate(type, [&](const Point& at) { return value[at]; });
}

Operand add_literal(Draft& draft, const Tensor& value, const Term& junk) {
  const Tensor written = draft.storage().is_batch_first ? with_sequences_first(value) : value;
  Step step = literal(draft.new_name(), written);
  if (value.dims().size() > 1 && draft.uses(Trait::order)) {
    step.set("order", names_of(draft.choices.shuffled(value.dims())));
  }
  const bool is_ragged = std::ranges::any_of(value.dims(), &Dim::is_ragged);
  if (is_ragged && draft.has(Trait::padding) && !draft.choices.happens(odds.padding_stays_zero))
    step.set("pad", junk);
  draw_storage_options(draft, step, is_ragged, !std::ranges::all_of(value.dims(), &Dim::is_static));
  if (!value.dims().empty() && draft.uses(Trait::strides, odds.other_strides))
    step.set("strides", {draft.choices.pick({"reversed", "gapped"})});
  if (is_float(value.dtype()) && draft.has(Trait::requires_grad) && !draft.choices.happens(odds.often))
    step.set("requires_grad", {true});
  const Term name = named(step.results.front());
  return {name, draft.add_literal(std::move(step), written)};
}

Dim add_dim(Draft& draft, const Term& size) {
  Step step{.op = "dim", .arguments{{"size", size}}};
  if (draft.uses(Trait::name)) step.set("name", {draft.choices.pick({"twin", ""})});
  const bool is_ragged = size.is<Name>() && !Call(step, draft.scope()).tensor("size").dims().empty();
  draw_storage_options(draft, step, is_ragged, /*is_dynamic=*/size.is<Name>());
  if (draft.uses(Trait::kind, odds.often)) {
    // A library may take all batch dims for one, and let none be a feature dim.
    const bool may_be_batch = !is_ragged && !draft.has_batch_dim() && !draft.has(Trait::feature_dim);
    step.set("kind", {may_be_batch ? "batch" : draft.choices.pick({"spatial", "feature"})});
  }
  return std::get<Dim>(draft.add(std::move(step)).front());
}

/// A static batch dim, and a ragged dim over it.
Dims draw_sequences(Draft& draft, const Dims& neighbours) {
  Dims times = draft.dims();
  std::erase_if(times, [](const Dim& dim) { return !dim.is_ragged(); });
  if (!times.empty() && !draft.choices.happens(odds.sometimes)) return with_rows({draft.choices.pick(times)});
  const bool shares_batch = !neighbours.empty() && draft.choices.happens(odds.often);
  const Dim batch =
      shares_batch ? draft.choices.pick(neighbours) : add_dim(draft, {draw_size(draft, draft.choices)});
  return {batch, add_dim(draft, draw_sizes(draft, {batch}).name)};
}

Dim new_dim(Draft& draft, const Dims& neighbours) {
  Choices& choices = draft.choices;
  if (draft.has(Trait::ragged) && !has_one_ragged_dim(draft) &&
      !choices.happens(odds.new_dim_is_not_ragged)) {
    Dims hosts = neighbours.empty() ? draft.dims() : neighbours;
    if (!draft.has(Trait::nested)) std::erase_if(hosts, std::mem_fn(&Dim::is_ragged));
    if (hosts.empty()) hosts = {add_dim(draft, {draw_size(draft, choices)})};
    Dims rows{choices.pick(hosts)};
    if (draft.uses(Trait::nested, odds.often)) rows = rows | Dims{choices.pick(hosts)};
    return add_dim(draft,
                   draw_sizes(draft, draft.choices.happens(odds.sometimes) ? rows : with_rows(rows)).name);
  }
  if (draft.uses(Trait::dynamic)) return add_dim(draft, draw_sizes(draft, {}).name);
  return add_dim(draft, {draw_size(draft, choices)});
}

Operand new_tensor(Draft& draft, const Dims& dims, DType dtype) {
  require(fits_a_literal(draft, dims), "the literal is large");
  Type type{dims, dtype};
  if (is_int(dtype) && draft.uses(Trait::sparse_dim, odds.often)) {
    const Dim classes = draw_dim(draft);
    require(classes.largest() > 0, "there is no class");
    const auto label = [&](const Point&, Choices& choices) { return choices.below(classes.largest()); };
    return draw_ints(draft, {dims, label, classes, /*are_indices=*/true, dtype});
  }
  if (dtype == DType::boolean && draft.uses(Trait::sparse_dim, odds.occasionally))
    type.sparse_dim = draw_twin(draft, Dim(2));
  if (!dims.empty() && draft.uses(Trait::feature_dim)) type.feature_dim = draft.choices.pick(dims);

  const Tensor value = draw_elements(draft, type);
  return add_literal(draft, value, draw_junk(draft, dtype));
}

std::optional<Operand> reuse(Draft& draft, const std::function<bool(const Tensor&)>& fits) {
  if (!draft.has(Habit::chains) || draft.choices.happens(odds.new_literal)) return std::nullopt;
  const std::vector<Operand> fitting = draft.tensors(fits);
  if (fitting.empty()) return std::nullopt;
  const Operand picked = pick_recent(draft.choices, fitting);
  // Little can be checked of what is made from unspecified elements.
  return is_specified(picked.value) || draft.choices.happens(odds.sometimes) ? std::optional(picked)
                                                                             : std::nullopt;
}

}  // namespace

Dims with_rows(Dims dims) {
  for (std::size_t i = 0; i < dims.size(); ++i) dims = dims | dims[i].dependencies();
  return dims;
}

Dims free_dims(const Dims& dims) {
  Dims free = dims;
  for (const Dim& dim : dims) free = free - dim.dependencies();
  return free;
}

std::int64_t draw_size(Draft& draft, Choices& choices) {
  if (draft.has(Trait::empty) && choices.happens(odds.size_zero)) return 0;
  if (draft.takes_large_size()) return choices.pick(odds.large_sizes) + choices.between(0, 1);
  return choices.pick(odds.sizes);
}

Dim draw_dim(Draft& draft) {
  const Dims known = draft.dims();
  return known.empty() || draft.choices.happens(odds.sometimes) ? new_dim(draft, {})
                                                                : pick_recent(draft.choices, known);
}

Dim copy_of(Draft& draft, const Dim& dim) {
  if (dim.is_static()) return add_dim(draft, {dim.largest()});
  const auto size = [&](const Point& at, Choices&) { return dim.size(at); };
  return add_dim(draft, draw_ints(draft, {dim.dependencies(), size}).name);
}

Dim draw_twin(Draft& draft, const Dim& dim) {
  Dims twins = draft.dims() - Dims{dim};
  std::erase_if(twins, [&](const Dim& other) {
    return !same_set(other.dependencies(), dim.dependencies()) || !same_values(other.sizes(), dim.sizes());
  });
  return twins.empty() || draft.choices.happens(odds.evenly) ? copy_of(draft, dim)
                                                             : draft.choices.pick(twins);
}

Dims draw_superset(Draft& draft, Dims dims, std::int64_t extra) {
  const std::int64_t rank = std::ssize(dims) + extra;
  if (draft.storage().is_ragged_only && extra > 0 && std::ranges::none_of(dims, &Dim::is_ragged) &&
      !draft.choices.happens(odds.seldom))
    dims = dims | draw_sequences(draft, dims);
  for (std::int64_t tries = 0; tries < extra && std::ssize(dims) < rank; ++tries) {
    Dims others = draft.dims() - dims;
    if (has_one_ragged_dim(draft)) std::erase_if(others, std::mem_fn(&Dim::is_ragged));
    const Dims added{others.empty() || draft.choices.happens(odds.often) ? new_dim(draft, dims)
                                                                         : draft.choices.pick(others)};
    const Dims wider =
        dims | (draft.uses(Trait::partial, odds.dim_without_its_rows) ? added : with_rows(added));
    if (fits_a_literal(draft, wider)) dims = wider;
  }
  return draft.choices.shuffled(dims);
}

Dims draw_subset(Draft& draft, const Dims& dims) {
  const Dims kept = draft.choices.some_of(dims);
  return draft.choices.shuffled(draft.uses(Trait::partial, odds.sometimes) ? kept : dims & with_rows(kept));
}

DType draw_dtype(Draft& draft, DTypes allowed) {
  std::vector dtypes(std::from_range, odds.dtypes);
  if (draft.has(Trait::requires_grad)) dtypes.append_range(odds.more_dtypes_for_gradients);
  if (draft.has(Trait::half)) dtypes.append_range(odds.half_dtypes);
  std::erase_if(dtypes, [&](DType dtype) { return !contains(allowed, dtype); });
  return draft.choices.pick(dtypes);
}

Term draw_number(Draft& draft, DType dtype) {
  if (dtype == DType::boolean) return draft.choices.pick<Term>({{true}, {false}, {true}, {false}, {0}, {1}});
  if (is_float(dtype) && draft.uses(Trait::nonfinite, odds.occasionally))
    return {draft.choices.pick({-infinity, infinity})};
  if (is_float(dtype) && draft.choices.happens(odds.evenly))
    return {draft.choices.pick({0.5, -1.5, 2.0, 0.0, 1.0, -1.0, 0.1})};
  return {draft.choices.pick({2, 1, 0, -1, 3, -2, 7})};
}

Operand draw_literal(Draft& draft, const Tensor& value) {
  require(fits_a_literal(draft, value.dims()), "the literal is large");
  return add_literal(draft, value, draw_junk(draft, value.dtype()));
}

Operand draw_tensor(Draft& draft, DTypes allowed, std::int64_t min_rank) {
  const auto fits = [&](const Tensor& x) {
    return contains(allowed, x.dtype()) && std::ssize(x.dims()) >= min_rank &&
           (!draft.storage().is_ragged_only || std::ranges::any_of(x.dims(), &Dim::is_ragged));
  };
  if (auto known = reuse(draft, fits)) return *known;
  const std::int64_t rank = draft.storage().is_ragged_only ? draft.choices.pick(odds.ranks_if_ragged_only)
                                                           : draft.choices.pick(odds.ranks);
  const Dims dims = draw_superset(draft, {}, std::max(min_rank, rank));
  require(std::ssize(dims) >= min_rank, "the dims are large");
  return new_tensor(draft, dims, draw_dtype(draft, allowed));
}

Operand draw_tensor_over(Draft& draft, const Dims& dims, DType dtype) {
  const auto fits = [&](const Tensor& x) { return x.dtype() == dtype && same_set(x.dims(), dims); };
  const std::optional<Operand> known = draft.choices.happens(odds.evenly) ? reuse(draft, fits) : std::nullopt;
  return known ? *known : new_tensor(draft, draft.choices.shuffled(dims), dtype);
}

Operand draw_with_features(Draft& draft, const Dim& features, DTypes allowed) {
  const Dims dims = draw_superset(draft, {features}, draft.choices.below(3));
  Operand model = draw_tensor_over(draft, dims, draw_dtype(draft, allowed));
  if (model.value.type().feature_dim == features) return model;

  // No op sets a `feature_dim`, so the values are written again with one.
  require(is_specified(model.value), "a literal has no unspecified element");
  return draw_literal(draft, tabulate({dims, model.value.dtype(), std::nullopt, features},
                                      [&](const Point& at) { return model.value[at].stored(); }));
}

Operand draw_ints(Draft& draft, const IntTensor& wanted) {
  require(fits_a_literal(draft, wanted.dims), "the literal is large");
  const DType dtype = wanted.dtype ? *wanted.dtype : draw_dtype(draft, DTypes::integer);
  Choices bulk = draft.choices.branch();
  const Tensor value = tabulate({wanted.dims, dtype, wanted.sparse_dim}, [&](const Point& at) {
    return Number::of_int(dtype, wanted.element(at, bulk));
  });
  const Term junk =
      wanted.are_indices ? draw_junk(draft, dtype) : Term{draft.choices.between(1, odds.max_size)};
  return add_literal(draft, value, junk);
}

Operand draw_sizes(Draft& draft, const Dims& dims) {
  const auto fits = [&](const Tensor& x) {
    const auto is_size = [](const Number& n) {
      return n.specified() && n.integer() >= 0 && n.integer() <= odds.max_size;
    };
    return is_int(x.dtype()) && same_set(x.dims(), dims) && std::ranges::none_of(dims, &Dim::is_ragged) &&
           std::ranges::all_of(elements_along(x, dims, {}), is_size);
  };
  if (auto known = draft.choices.happens(odds.often) ? reuse(draft, fits) : std::nullopt) return *known;
  const bool all_empty = draft.uses(Trait::empty, odds.all_sizes_zero);
  return draw_ints(
      draft, {dims, [&](const Point&, Choices& bulk) { return all_empty ? 0 : draw_size(draft, bulk); }});
}

}  // namespace dimfuzz
