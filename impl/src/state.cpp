#include "dimtag/state.hpp"

#include <ATen/ops/stack.h>
#include <ATen/ops/where.h>

#include <algorithm>
#include <utility>

#include "dimtag/elementwise.hpp"
#include "dimtag/index.hpp"
#include "dimtag/mask.hpp"
#include "dimtag/shape.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

template <class Leaf>
std::optional<Leaf> leaf_as(const Structure& structure) {
  const auto* leaf = std::get_if<Leaf>(&structure.content);
  return leaf != nullptr ? std::optional(*leaf) : std::nullopt;
}

/// What to make of each leaf and its partner, the leaf in the same place of another structure.
struct Visitor {
  template <class Leaf>
  using Visit = std::function<Leaf(const Leaf&, const std::optional<Leaf>& partner)>;
  Visit<Tensor> tensor = [](const Tensor& leaf, const auto&) { return leaf; };
  Visit<Dim> dim = [](const Dim& leaf, const auto&) { return leaf; };
};

/// `partners` may have nothing in the place of any part of `source`.
Structure mapped(const Structure& source, const Structure& partners, const Visitor& visit) {
  const bool has_partners = !std::holds_alternative<std::monostate>(partners.content);
  if (has_partners && partners.content.index() != source.content.index()) {
    fail("two structures differ in their nesting or in the kind of a leaf");
  }
  if (const auto tensor = leaf_as<Tensor>(source)) return {visit.tensor(*tensor, leaf_as<Tensor>(partners))};
  if (const auto dim = leaf_as<Dim>(source)) return {visit.dim(*dim, leaf_as<Dim>(partners))};
  const auto* items = std::get_if<Structure::List>(&source.content);
  if (items == nullptr) return {};
  const auto* others = std::get_if<Structure::List>(&partners.content);
  if (others != nullptr && others->size() != items->size()) {
    fail("a list of {} structures is paired with one of {}", items->size(), others->size());
  }
  Structure::List results;
  results.reserve(items->size());
  for (std::size_t i = 0; i < items->size(); ++i) {
    results.push_back(mapped((*items)[i], others != nullptr ? (*others)[i] : partners, visit));
  }
  return {std::move(results)};
}

/// How an op moves the rows of a tensor, or of a dim's sizes.
struct Motion {
  /// The dims of the mask or the indices.
  Dims steering;
  /// Dims that the op consumes, which cannot be leaves.
  Dims consumed;
  /// Whether it leaves alone what varies over these dims.
  std::function<bool(const Dims&)> skips = [](const Dims&) { return false; };
  Visitor::Visit<Tensor> move;
  /// Where it differs from `move`.
  Visitor::Visit<Tensor> move_sizes;
};

/// Applies a motion to structures, and replaces the dims that they list.
class Mover {
 public:
  explicit Mover(Motion motion) : motion_(std::move(motion)) {}

  /// Has `dim` and `partner` replaced by a dim of their moved sizes, unless the motion skips them.
  void list(const Dim& dim, const std::optional<Dim>& partner) {
    if (has(motion_.consumed, dim) || (partner && has(motion_.consumed, *partner))) {
      fail("none of {} can be a leaf", describe(motion_.consumed));
    }
    if (dim == partner || find(dim) != nullptr) return;
    if (motion_.skips(united(dim.dependencies(), partner.value_or(dim).dependencies()))) return;
    changes_.push_back({.olds = partner ? Dims{dim, *partner} : Dims{dim}});
  }

  /// Has `dim` replaced by `replacement`, or by whatever replaces that.
  void redirect(const Dim& dim, const Dim& replacement) {
    if (find(dim) != nullptr) return;
    if (Change* change = find(replacement)) return change->aliases.push_back(dim);
    changes_.push_back({.olds = {dim}, .aliases = {replacement}, .fresh = replacement});
  }

  /// The dim of the moved sizes.
  Dim moved_dim(const Dim& dim, const std::optional<Dim>& partner) {
    const DType dtype = c10::promoteTypes(dim.sizes().dtype(), partner.value_or(dim).sizes().dtype());
    const auto sizes = [&](const Dim& each) { return cast(each.sizes(), dtype); };
    return Dim(
        moved(sizes(dim), partner.transform(sizes), motion_.move_sizes ? motion_.move_sizes : motion_.move),
        {.name = dim.name() + "'", .kind = dim.kind()});
  }

  /// Once all dims are listed or redirected.
  Structure apply(const Structure& source, const Structure& partners) {
    for (Change& change : changes_) {
      if (has_any(motion_.steering, change.olds)) {
        fail("a mask or index over {} has a dim that is replaced", describe(motion_.steering));
      }
      const Dims all = chained(change.olds, change.aliases);
      change.roomy = Dim(std::ranges::max(all, {}, &Dim::max_size).max_size(), {.name = all.front().name()});
    }
    const auto tensor = [&](const Tensor& leaf, const std::optional<Tensor>& partner) {
      if (!motion_.skips(united(leaf.dims(), partner.value_or(leaf).dims()))) {
        return moved(leaf, partner, motion_.move);
      }
      require_rows(leaf);
      return leaf;
    };
    const auto dim = [&](const Dim& leaf, const std::optional<Dim>&) {
      Change* change = find(leaf);
      return change != nullptr ? fresh(*change) : leaf;
    };
    return mapped(source, partners, {.tensor = tensor, .dim = dim});
  }

  /// Once it has been applied.
  [[nodiscard]] DimMap dim_map() const {
    DimMap map;
    map.reserve(changes_.size());
    for (const Change& change : changes_) map.push_back({change.olds.front(), *change.fresh});
    return map;
  }

 private:
  struct Change {
    /// A listed dim, and its partner if it has one.
    Dims olds;
    /// More dims that end as the same one.
    Dims aliases;
    /// A static dim that stands for them all while the rows move, when their sizes do not hold.
    std::optional<Dim> roomy;
    std::optional<Dim> fresh;
    bool is_started = false;
  };

  Change* find(const Dim& dim) {
    const auto found = std::ranges::find_if(
        changes_, [&](const Change& change) { return has(change.olds, dim) || has(change.aliases, dim); });
    return found != changes_.end() ? &*found : nullptr;
  }

  /// Made on demand, since one dim's sizes may be over another that is replaced.
  Dim fresh(Change& change) {
    if (change.fresh) return *change.fresh;
    if (std::exchange(change.is_started, true))
      fail("the merge of {} depends on itself", describe(change.olds));
    const Dims& olds = change.olds;
    change.fresh = moved_dim(olds.front(), olds.size() > 1 ? std::optional(olds.back()) : std::nullopt);
    return *change.fresh;
  }

  void require_rows(const Tensor& tensor) {
    for (const Dim& dim : tensor.dims()) {
      const Change* change = find(dim);
      if (change != nullptr && dim != change->fresh && !has_all(tensor.dims(), dim.dependencies())) {
        fail("{} cannot be replaced in a tensor over {}, which lacks a dim that it depends on", describe(dim),
             describe(tensor.dims()));
      }
    }
  }

  Tensor loosened(Tensor tensor) {
    require_rows(tensor);
    for (const Dim& dim : Dims(tensor.dims())) {
      if (const Change* change = find(dim))
        tensor = replace_dim_v2(tensor, {.in_dim = dim, .out_dim = *change->roomy});
    }
    return tensor;
  }

  Tensor moved(const Tensor& tensor, const std::optional<Tensor>& partner,
               const Visitor::Visit<Tensor>& move) {
    Tensor result = move(loosened(tensor), partner.transform([&](const Tensor& x) { return loosened(x); }));
    for (Change& change : changes_) {
      if (!has(result.dims(), *change.roomy)) continue;
      result = replace_dim_v2(result, {.in_dim = *change.roomy, .out_dim = fresh(change)});
    }
    return result;
  }

  Motion motion_;
  std::vector<Change> changes_;
};

using DimPair = std::pair<Dim, std::optional<Dim>>;

/// The dims that are leaves, with their partners.
std::vector<DimPair> dims_in(const Structure& source, const Structure& partners) {
  std::vector<DimPair> pairs;
  const auto note = [&](const Dim& dim, const std::optional<Dim>& partner) {
    pairs.emplace_back(dim, partner);
    return dim;
  };
  mapped(source, partners, {.dim = note});
  return pairs;
}

void require_one_partner(const std::vector<DimPair>& pairs, const DimMap& map = {}) {
  const auto original = [&](const Dim& dim) {
    const auto found = std::ranges::find(map, dim, &Replacement::replacement);
    return found != map.end() ? found->original : dim;
  };
  std::vector<Dims> seen;
  for (const auto& [dim, partner] : pairs) {
    if (!partner) continue;
    const Dims pair{original(dim), original(*partner)};
    for (const Dims& other : seen) {
      if (other != pair && has_any(other, pair)) {
        fail("a dim cannot be in both the pairs {} and {}", describe(other), describe(pair));
      }
    }
    seen.push_back(pair);
  }
}

Tensor repeated_over(const Tensor& tensor, const Dims& more) {
  const Dims dims = united(tensor.dims(), more);
  return moved_from(tensor, expanded(tensor, dims), dims);
}

Structure mask_values_for(const Structure& source, const std::variant<Structure, Operand>& given) {
  if (const auto* structure = std::get_if<Structure>(&given)) return *structure;
  const auto value = [&](const Tensor& leaf, const auto&) {
    return as_tensor(std::get<Operand>(given), leaf.dtype());
  };
  const auto refuse = [](const Dim& dim, const auto&) -> Dim {
    fail("{} needs a dim as its mask value", describe(dim));
  };
  return mapped(source, {}, {.tensor = value, .dim = refuse});
}

}  // namespace

Structure gather_nested(const Structure& source, const Tensor& indices) {
  require_dtype(indices, Takes::ints, "indices");
  if (!indices.sparse_dim()) fail("indices over {} need a sparse_dim", describe(indices.dims()));
  const Dim& axis = *indices.sparse_dim();
  Mover mover({.steering = indices.dims(),
               .consumed = {axis},
               .skips = [&](const Dims& dims) { return !has(dims, axis); },
               .move = [&](const Tensor& leaf, const auto&) { return gather(leaf, {.indices = indices}); }});
  for (const auto& [dim, partner] : dims_in(source, {})) mover.list(dim, partner);
  return mover.apply(source, {});
}

NestedSelection masked_select_nested(const Structure& source, const NestedSelectOptions& options) {
  if (options.dim_map && !options.out_dim) {
    fail("to go on from a dim_map, pass the dim that {} were packed into", describe(options.dims));
  }
  SelectOptions selection{.mask = options.mask, .dims = options.dims, .out_dim = options.out_dim};
  selection.out_dim = masked_select(options.mask, selection).dim;
  Mover mover(
      {.steering = options.mask.dims(),
       .consumed = options.dims,
       .skips = [&](const Dims& dims) { return !has_any(dims, options.dims); },
       .move = [&](const Tensor& leaf, const auto&) { return masked_select(leaf, selection).tensor; }});
  for (const auto& [original, replacement] : options.dim_map.value_or(DimMap{})) {
    mover.redirect(original, replacement);
  }
  for (const auto& [dim, partner] : dims_in(source, {})) mover.list(dim, partner);
  Structure selected = mover.apply(source, {});
  return {std::move(selected), *selection.out_dim, mover.dim_map()};
}

Structure masked_scatter_nested(const Structure& source, const NestedScatterOptions& options) {
  const Tensor& mask = options.mask;
  require_same_sizes(options.in_dim, masked_select(mask, {.mask = mask, .dims = options.dims}).dim);
  const auto scatter = [&](const Tensor& leaf, const std::optional<Tensor>& backup) {
    if (!backup) fail("a tensor over {} needs a backup", describe(leaf.dims()));
    return masked_scatter(repeated_over(leaf, {options.in_dim}),
                          {.mask = mask, .dims = options.dims, .in_dim = options.in_dim, .backup = backup});
  };
  const auto scatter_sizes = [&](const Tensor& sizes, const std::optional<Tensor>& backup) {
    return scatter(repeated_over(sizes, without(backup->dims(), mask.dims())), backup);
  };
  Mover mover({.steering = mask.dims(),
               .consumed = chained(options.dims, {options.in_dim}),
               .move = scatter,
               .move_sizes = scatter_sizes});

  const std::vector<DimPair> pairs = dims_in(source, options.backup);
  require_one_partner(pairs, options.dim_map);
  std::vector<DimPair> restored;
  for (const auto& [dim, backup] : pairs) {
    if (!backup) fail("{} needs a backup", describe(dim));
    const auto found = std::ranges::find(options.dim_map, dim, &Replacement::replacement);
    if (found != options.dim_map.end() && found->original == backup) {
      restored.emplace_back(dim, backup);
    } else {
      mover.list(dim, backup);
    }
  }
  for (const auto& [original, replacement] : options.dim_map) {
    if (!std::ranges::contains(pairs, DimPair(replacement, replacement)))
      mover.redirect(replacement, original);
  }
  Structure scattered = mover.apply(source, options.backup);
  for (const auto& [dim, backup] : restored) require_same_valid_sizes(*backup, mover.moved_dim(dim, backup));
  return scattered;
}

Structure mask_nested(const Structure& source, const NestedMaskOptions& options) {
  const Tensor& mask = options.mask;
  require_dtype(mask, Takes::bools, "a mask");
  const auto skips = [&](const Dims& dims) {
    return !options.allow_dim_extension && !mask.dims().empty() && !has_any(dims, mask.dims());
  };
  const auto choose = [&](const Tensor& leaf, const std::optional<Tensor>& value) {
    if (!value || !options.allow_dim_extension)
      require_axes(leaf, united(mask.dims(), value.value_or(leaf).dims()));
    return value ? where(mask, leaf, *value, {.allow_broadcast_all_sources = true}) : leaf;
  };
  Mover mover({.steering = mask.dims(), .skips = skips, .move = choose});
  const Structure values = mask_values_for(source, options.mask_value);
  const std::vector<DimPair> pairs = dims_in(source, values);
  require_one_partner(pairs);
  for (const auto& [dim, value] : pairs) {
    if (value) mover.list(dim, value);
  }
  return mover.apply(source, values);
}

Scanned scan(const Tensor& xs, const ScanOptions& options) {
  const auto& [time, initial, body] = options;
  const Dims& rows = initial.dims();
  require_axes(xs, {time});
  require_axes(initial, united(without(xs.dims(), {time}), time.dependencies()));
  for (const Dim& dim : rows) {
    if (dim == time || has(dim.dependencies(), time)) {
      fail("a state over {} cannot vary along {}", describe(rows), describe(time));
    }
  }
  if (xs.sparse_dim() && xs.sparse_dim() != initial.sparse_dim()) {
    fail("indices into {} need a state that is sparse in that dim too", describe(*xs.sparse_dim()));
  }

  // At least one step runs, so that the body refuses the same operands at any length.
  const Dims dims = chained({time}, rows);
  const at::Tensor steps =
      resized(expanded(as_tensor(xs, initial.dtype()), dims), 0, std::max<std::int64_t>(time.max_size(), 1));
  const at::Tensor lengths = time.sizes().raw_as(rows);
  at::Tensor state = initial.raw();
  std::vector<at::Tensor> states;
  states.reserve(steps.size(0));
  for (std::int64_t t = 0; t < steps.size(0); ++t) {
    const at::Tensor is_inside = lengths.gt(t);
    // Past a sequence's end the body reads padding, so no gradient may come back from there.
    const auto argument = [&](const at::Tensor& raw) {
      return moved_from(initial, raw.requires_grad() ? raw.where(is_inside, raw.detach()) : raw, rows);
    };
    const Tensor next = as_tensor(body(argument(state), argument(steps.select(0, t))), initial.dtype());
    state = at::where(is_inside, next.raw_as(rows), state);
    states.push_back(state);
  }
  return {moved_from(initial, resized(at::stack(states), 0, time.max_size()), dims),
          moved_from(initial, state, rows)};
}

}  // namespace dimtag
