#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "reference/invoke.hpp"
#include "reference/ops/dims.hpp"
#include "reference/ops/parts.hpp"
#include "reference/ops/structure.hpp"

namespace dimfuzz::reference {
namespace {

Dim dim_of_sizes(const Tensor& sizes) {
  require(is_specified(sizes), "sizes must be specified");
  return Dim(sizes);
}

void require_unlisted(const Leaves& leaves, const Dims& axes) {
  require(!overlap(listed_dims(leaves), axes), "none of {} may be a leaf", axes);
}

void require_untouched(const Tensor& steering, const Replacements& replacements) {
  require(!overlap(steering.dims(), replacements.replaced()),
          "the mask or indices have a dim that is replaced");
}

/// Applies an op that picks rows along `axes` to a structure.
class RowPicker {
 public:
  using Op = std::function<Tensor(const Tensor&)>;

  RowPicker(Dims axes, Op op) : axes_(std::move(axes)), op_(std::move(op)) {}

  [[nodiscard]] const Replacements& replacements() const { return replacements_; }

  /// For a dim that an earlier call has replaced.
  void adopt(const Dim& dim, const Dim& replacement) {
    const Tensor sizes = pick(dim.sizes());
    require(same_set(sizes.dims(), replacement.dependencies()) && same_values(sizes, replacement.sizes()),
            "'dim_map' was made for another selection");
    replacements_.add(dim, replacement);
  }

  Results apply(const Leaves& leaves) {
    require_unlisted(leaves, axes_);
    for (const Dim& dim : nesting_order(listed_dims(leaves) - replacements_.replaced())) {
      if (is_affected(dim.sizes())) replacements_.add(dim, dim_of_sizes(pick(dim.sizes())));
    }
    Results results = leaves;
    for (Value& leaf : results) {
      if (auto* dim = std::get_if<Dim>(&leaf)) *dim = replacements_[*dim];
      if (auto* tensor = std::get_if<Tensor>(&leaf)) *tensor = pick(*tensor);
    }
    return results;
  }

 private:
  [[nodiscard]] bool is_affected(const Tensor& x) const {
    return overlap(x.dims(), axes_ | replacements_.replaced());
  }

  /// While rows move, neither the old sizes nor the new ones fit them. So sequences travel in dims that
  /// have room for any row.
  [[nodiscard]] Tensor pick(const Tensor& x) const {
    if (!is_affected(x)) return x;
    Replacements loosen;
    Replacements tighten;
    for (const auto& [old, replacement] : replacements_.entries()) {
      const Dim roomy = at_largest(old);
      loosen.add(old, roomy);
      tighten.add(roomy, replacement);
    }
    return tighten.apply(op_(loosen.apply(x)));
  }

  Dims axes_;
  Op op_;
  Replacements replacements_;
};

Results gather_nested(const Call& call) {
  const Tensor& indices = call.tensor("indices");
  const std::optional<Dim>& axis = indices.type().sparse_dim;
  if (!axis || !is_int(indices.dtype())) throw Invalid("the indices must be ints with a sparse_dim");
  RowPicker picker(
      {*axis}, [&](const Tensor& x) { return tensor_of("gather", {{"source", x}, {"indices", indices}}); });
  Results results = picker.apply(leaves_of(call, call["s"]));
  require_untouched(indices, picker.replacements());
  return results;
}

Dim packed_dim(const Tensor& mask, const Dims& dims) {
  return std::get<Dim>(
      reference::invoke("masked_select", {{"tensor", mask}, {"mask", mask}, {"dims", dims}}).back());
}

Results masked_select_nested(const Call& call) {
  const Tensor& mask = call.mask("mask");
  const Dims dims = call.dims("dims");
  const Dim packed = call.out_dim(packed_dim(mask, dims));
  require(!contains(mask.dims() - dims, packed), "the rows of the mask have the packed dim {}", packed);
  RowPicker picker(dims, [&](const Tensor& x) {
    return tensor_of("masked_select", {{"tensor", x}, {"mask", mask}, {"dims", dims}, {"out_dim", packed}});
  });
  if (call.has("dim_map")) {
    for (const auto& [old, replacement] : call.content<Replacements>("dim_map").entries())
      picker.adopt(old, replacement);
  }
  Results results = picker.apply(leaves_of(call, call["s"]));
  require_untouched(mask, picker.replacements());
  results.emplace_back(packed);
  results.emplace_back(Handle{Kind::dim_map, picker.replacements()});
  return results;
}

/// The distinct pairs of dims at the same place in two structures.
std::vector<DimPair> paired_dims(const Leaves& first, const Leaves& second) {
  std::vector<DimPair> pairs;
  for (const auto& [a, b] : std::views::zip(first, second)) {
    require(a.index() == b.index(), "the structures differ in the kind of a leaf");
    if (!std::holds_alternative<Dim>(a)) continue;
    const DimPair pair{std::get<Dim>(a), std::get<Dim>(b)};
    if (!std::ranges::contains(pairs, pair)) pairs.push_back(pair);
  }
  return pairs;
}

void require_one_partner_each(const std::vector<DimPair>& pairs, const Replacements& selected = {}) {
  Dims paired;
  for (const auto& [first, second] : pairs) {
    const Dims both = Dims{selected.original_of(first)} | Dims{selected.original_of(second)};
    require(!overlap(paired, both), "one of {} is paired with two different dims", both);
    paired = paired | both;
  }
}

void merge(const DimPair& pair, const Tensor& sizes, Replacements& replacements) {
  const Dim merged = dim_of_sizes(sizes);
  replacements.add(pair.first, merged);
  replacements.add(pair.second, merged);
}

/// Over more dims. Sizes of any width can meet once they are int64.
Tensor spread(const Tensor& x, const Dims& dims, std::optional<DType> dtype = std::nullopt) {
  Type type = x.type().with(dims - x.dims());
  type.dtype = dtype.value_or(type.dtype);
  return tabulate(type, [&](const Point& at) { return x[at].to(type.dtype); });
}

/// The sizes of both dims over the replacements so far, in one dtype.
std::pair<Tensor, Tensor> sizes_of(const DimPair& pair, const Replacements& replacements) {
  const DType dtype = std::max(pair.first.sizes().dtype(), pair.second.sizes().dtype());
  return {spread(replacements.apply(pair.first.sizes()), {}, dtype),
          spread(replacements.apply(pair.second.sizes()), {}, dtype)};
}

/// The pairs that are listed, and one for each replacement that the tensors have although it is not listed.
std::vector<DimPair> pairs_to_scatter(const Leaves& source, const Leaves& backup,
                                      const Replacements& selected) {
  std::vector<DimPair> pairs = paired_dims(source, backup);
  for (const auto& [original, replacement] : selected.entries()) {
    const auto has_it = [&](const Value& leaf) {
      return elements_of(leaf) != nullptr && contains(elements_of(leaf)->dims(), replacement);
    };
    if (!contains(listed_dims(source), replacement) && std::ranges::any_of(source, has_it))
      pairs.emplace_back(replacement, original);
  }
  require_one_partner_each(pairs, selected);
  return nesting_order(pairs);
}

Results masked_scatter_nested(const Call& call) {
  const Leaves source = leaves_of(call, call["s"]);
  const Leaves backup = leaves_like(call, call["backup"], call["s"]);
  const Tensor& mask = call.mask("mask");
  const Dims dims = call.dims("dims");
  const Dim& packed = call.dim("in_dim");
  const auto& selected = call.content<Replacements>("masked_select_dim_map");
  require_same_sizes(packed, packed_dim(mask, dims));
  require(!contains(mask.dims(), packed), "the mask has the packed dim {}", packed);
  for (const Leaves* leaves : {&source, &backup}) require_unlisted(*leaves, dims | Dims{packed});
  for (const Dim& dim : listed_dims(backup))
    require(!contains(dim.dependencies(), packed), "dim {} of the backup is packed", dim);

  const auto scatter = [&](const Tensor& x, const Tensor& under) {
    return tensor_of("masked_scatter", {{"source", spread(x, {packed})},
                                        {"backup", under},
                                        {"mask", mask},
                                        {"dims", dims},
                                        {"in_dim", packed}});
  };
  Replacements replacements;
  for (const DimPair& pair : pairs_to_scatter(source, backup, selected)) {
    if (pair.first == pair.second) continue;
    const auto [new_sizes, old_sizes] = sizes_of(pair, replacements);
    const Tensor sizes = scatter(spread(new_sizes, old_sizes.dims() - dims), old_sizes);
    if (selected[pair.second] == pair.first) {
      require(contains_all(sizes.dims(), pair.second.dependencies()) && same_values(sizes, old_sizes),
              "'masked_select_dim_map' was made for another selection");
      replacements.add(pair.first, pair.second);
    } else {
      merge(pair, sizes, replacements);
    }
  }
  require_untouched(mask, replacements);

  Results results = source;
  for (const auto& [leaf, under] : std::views::zip(results, backup)) {
    if (auto* dim = std::get_if<Dim>(&leaf)) *dim = replacements[*dim];
    if (auto* x = std::get_if<Tensor>(&leaf))
      *x = scatter(replacements.apply(*x), replacements.apply(std::get<Tensor>(under)));
  }
  return results;
}

/// What stands in for each leaf where the mask is false: always a leaf of the same kind.
Leaves mask_values(const Call& call, const Leaves& leaves) {
  const Term& given = call["mask_value"];
  const bool is_shared = given.is_number() || (call["s"].is<Term::List>() && !given.is<Term::List>());
  const Leaves written = is_shared ? leaves_of(call, given) : leaves_like(call, given, call["s"]);
  Leaves values;
  for (const auto& [place, leaf] : std::views::enumerate(leaves)) {
    const auto* x = std::get_if<Tensor>(&leaf);
    if (given.is_number()) {
      require(!std::holds_alternative<Dim>(leaf), "a number cannot stand in for a dim");
      values.push_back(x != nullptr ? scalar(call.number("mask_value", x->dtype())) : leaf);
    } else if (const Value& value = written[is_shared ? 0 : place]; !std::holds_alternative<Handle>(value)) {
      require(!is_shared || std::holds_alternative<Tensor>(value), "one dim cannot stand in for a list");
      values.push_back(is_shared && std::holds_alternative<Handle>(leaf) ? leaf : value);
    } else if (x != nullptr) {
      require(contains_all(x->dims(), call.tensor("mask").dims()),
              "with no value, a leaf needs the mask's dims");
      values.emplace_back(scalar(Number::unspecified(x->dtype())));
    } else {
      values.push_back(leaf);
    }
  }
  return values;
}

Results masked_leaves(const Call& call, bool broadcasts_freely) {
  const Leaves leaves = leaves_of(call, call["s"]);
  const Leaves values = mask_values(call, leaves);
  const Tensor& mask = call.tensor("mask");
  require(mask.dtype() == DType::boolean, "'mask' must be bool");
  const bool may_extend = call.flag("allow_dim_extension");

  const auto stays = [&](const Tensor& x, const Tensor& value) {
    return !may_extend && !mask.dims().empty() && !overlap(x.dims() | value.dims(), mask.dims());
  };
  const auto where = [&](const Tensor& x, const Tensor& value) {
    require(may_extend || contains_all(x.dims(), mask.dims() | value.dims()),
            "a leaf over {} would get more dims", x.dims());
    return tensor_of("where", {{"cond", mask},
                               {"true_", x},
                               {"false_", value},
                               {"allow_broadcast_all_sources", broadcasts_freely}});
  };

  const std::vector<DimPair> pairs = paired_dims(leaves, values);
  require_one_partner_each(pairs);
  Replacements replacements;
  for (const DimPair& pair : nesting_order(pairs)) {
    const auto [sizes, other_sizes] = sizes_of(pair, replacements);
    if (pair.first != pair.second && !stays(sizes, other_sizes))
      merge(pair, where(sizes, other_sizes), replacements);
  }
  require_untouched(mask, replacements);

  Results results = leaves;
  for (const auto& [leaf, value] : std::views::zip(results, values)) {
    if (auto* dim = std::get_if<Dim>(&leaf)) *dim = replacements[*dim];
    if (auto* x = std::get_if<Tensor>(&leaf)) {
      const Tensor other = replacements.apply(std::get<Tensor>(value));
      *x = replacements.apply(*x);
      if (!stays(*x, other)) *x = where(*x, other);
    }
  }
  return results;
}

Results where_nested(const Call& call) {
  const Leaves others = leaves_like(call, call["y"], call["x"]);
  for (const auto& [leaf, other] : std::views::zip(leaves_of(call, call["x"]), others))
    require(leaf.index() == other.index(), "'x' and 'y' differ in the kind of a leaf");
  const Step step{.op = "mask_nested",
                  .arguments{{"s", call["x"]}, {"mask", call["condition"]}, {"mask_value", call["y"]}}};
  Scope scope;
  for (const std::string& name : step.inputs()) scope.emplace(name, call.value(named(name)));
  return masked_leaves(Call(step, scope), /*broadcasts_freely=*/false);
}

Results scan(const Call& call) {
  const Tensor& xs = call.tensor("xs");
  const Tensor& initial = call.tensor("initial");
  const Dim& time = call.dim("spatial_dim");
  const std::string& body = call.text("body");
  const Type step = xs.type().without({time});
  const Type state{initial.dims(), initial.dtype(), initial.type().sparse_dim};
  const Type history = state.with({time});
  require(contains_all(state.dims, step.dims | time.dependencies()), "'initial' needs the dims {}",
          step.dims | time.dependencies());
  for (const Dim& dim : state.dims)
    require(!contains(dim.dependencies(), time), "dim {} may not depend on {}", dim, time);
  require(step.dtype == state.dtype && contains(schema_of(body)["a"].dtypes, state.dtype),
          "'xs' and 'initial' need one dtype that {} takes", body);
  require(!step.sparse_dim || step.sparse_dim == state.sparse_dim,
          "'xs' has another sparse_dim than the state");
  volume(history.dims);  // bounds the work

  // States past the end of a sequence are never read.
  std::vector<Tensor> states{initial};
  for (std::int64_t t = 0; t < time.largest(); ++t) {
    const Tensor x = tabulate(step, [&](const Point& at) { return xs[at.with(time, t)]; });
    states.push_back(tensor_of(body, {{"a", states.back()}, {"b", x}}));
  }
  return {tabulate(history, [&](const Point& at) { return states[at[time] + 1][at]; }),
          tabulate(state, [&](const Point& at) { return states[time.size(at)][at]; })};
}

}  // namespace

void define_state(Meanings& ops) {
  ops["gather_nested"] = gather_nested;
  ops["masked_select_nested"] = masked_select_nested;
  ops["masked_scatter_nested"] = masked_scatter_nested;
  ops["mask_nested"] = [](const Call& call) { return masked_leaves(call, /*broadcasts_freely=*/true); };
  ops["where_nested"] = where_nested;
  ops["scan"] = scan;
  define_control_flow(ops);
  define_assignments(ops);
}

}  // namespace dimfuzz::reference
