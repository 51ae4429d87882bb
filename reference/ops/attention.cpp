#include "reference/ops/attention.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "reference/call.hpp"
#include "reference/functions.hpp"
#include "reference/line.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

/// How many keys the query at a point sees.
std::int64_t visible(const Attention& attention, const Point& at) {
  return attention.causal ? at[*attention.causal] + 1 : attention.axis.size(at);
}

/// What one query makes of the keys.
struct Weighing {
  /// Also of the keys that are hidden from it.
  std::vector<Number> energies;
  /// The softmax over the visible keys, before it is divided by `total`.
  std::vector<Number> weights;
  Number total;
};

Number energy_of(const Attention& attention, const Point& at, std::int64_t position) {
  const Dim& key_dim = attention.key_dim;
  const Line query(attention.query, key_dim, at);
  const Line key(attention.keys, key_dim, at.with(attention.axis, position));
  const Number product = sum_of_products(query, key, key_dim.largest(), attention.query.dtype()).total();
  return attention.bias ? product + attention.bias(at, position) : product;
}

/// A library may scale the query before the product, and round it.
Tensor as_if_scaled(const Tensor& query) {
  if (!is_half(query.dtype())) return query;
  return tabulate(query.type(), [&](const Point& at) { return rounded_again(query[at]); });
}

Weighing weigh(const Attention& attention, const Number& scale, const Point& at) {
  const std::int64_t count = visible(attention, at);
  std::vector<Number> energies;
  energies.reserve(attention.axis.largest());
  for (std::int64_t j = 0, end = std::max(count, attention.axis.size(at)); j < end; ++j)
    energies.push_back(energy_of(attention, at, j) * scale);

  double largest = std::numeric_limits<float>::lowest();
  for (std::int64_t j = 0; j < count; ++j) largest = std::max(largest, energies[j].real());
  const Number peak = Number::of_real(scale.dtype(), largest);  // any shift cancels, so it needs no bound
  std::vector<Number> weights;
  weights.reserve(count);
  for (std::int64_t j = 0; j < count; ++j) weights.push_back(exp(energies[j] - peak));
  Number total = sum(scale.dtype(), weights);
  return {std::move(energies), std::move(weights), std::move(total)};
}

Number weighted_mean(const Weighing& weighing, const Line& values) {
  const auto& [energies, weights, total] = weighing;
  spend(std::ssize(energies));
  RunningSum sum(total.dtype(), 2 * std::ssize(weights));
  for (std::int64_t j = 0; j < std::ssize(weights); ++j) sum.add_product(weights[j], values[j]);
  Number mean = sum.total() / total;
  // A library hides later keys by a weight of 0, which does not hide NaN, forwards or backwards.
  bool is_open = weights.empty();
  for (std::int64_t j = std::ssize(weights); j < std::ssize(energies); ++j) {
    for (const Number* hidden : {&energies[j], &values[j]}) {
      is_open |= !hidden->specified();
      mean = mean.with_slope(*hidden, Number::of_int(total.dtype(), 0));
    }
  }
  return is_open ? Number::unspecified(total.dtype()).kinked_by(mean) : mean;
}

void require_causal_dim(const Attention& attention, const Dim& causal) {
  const Dims& query = attention.query.dims();
  require<MissingDim>(contains(query, causal), "'query' lacks dim {}", causal);
  if (causal == attention.axis) return;
  require(causal != attention.key_dim && !contains(query, attention.axis) &&
              !contains(attention.keys.dims() | attention.values.dims(), causal),
          "dim {} must be the only positions of 'query', and in no other operand", causal);
  require_same_sizes(causal, attention.axis);
  require(causal.is_static() == attention.axis.is_static(), "only one of {} and {} is static", causal,
          attention.axis);
}

Results dot_attention(const Call& call) {
  Attention attention{.query = as_if_scaled(finite_part(call.tensor("query"))),
                      .keys = finite_part(call.tensor("keys")),
                      .values = finite_part(call.tensor("values")),
                      .key_dim = call.dim("key_dim"),
                      .axis = call.dim("axis"),
                      .causal = call.optional_dim("causal_query_spatial_dim")};
  const DType dtype = attention.query.dtype();
  const Dim& key_dim = attention.key_dim;
  require(attention.keys.dtype() == dtype && attention.values.dtype() == dtype, "the dtypes differ");
  require(key_dim != attention.axis, "dim {} is both 'key_dim' and 'axis'", key_dim);
  require<MissingDim>(contains(attention.query.dims() & attention.keys.dims(), key_dim),
                      "'query' or 'keys' lacks dim {}", key_dim);
  require<MissingDim>(contains(attention.keys.dims() & attention.values.dims(), attention.axis),
                      "'keys' or 'values' lacks dim {}", attention.axis);
  require(key_dim.is_static() && key_dim.largest() > 0, "dim {} must be static and above 0", key_dim);
  if (attention.causal) require_causal_dim(attention, *attention.causal);
  if (call.has("scale")) attention.scale = call.number("scale", dtype);
  return {attend(attention)};
}

}  // namespace

Tensor attend(const Attention& attention) {
  const Dim& axis = attention.axis;
  const DType dtype = attention.query.dtype();
  const Dims all = attention.query.dims() | attention.keys.dims() | attention.values.dims();
  require(has_all_rows(all), "the operands lack a dim that one of {} depends on", all);
  require_independent(all, {axis, attention.key_dim});

  const Dims queries = (attention.query.dims() | (attention.keys.dims() - Dims{axis}) | axis.dependencies()) -
                       Dims{attention.key_dim};
  const Type type{queries | (attention.values.dims() - Dims{axis}), dtype};
  const std::int64_t width = attention.key_dim.largest();
  require_affordable(axis.largest() * (volume(queries) * (width + 1) + volume(type.dims)));
  const Number scale =
      attention.scale.value_or(Number::of_int(dtype, 1) / sqrt(Number::of_int(dtype, width)));

  // The queries are the outer dims, so the elements of each come in a row and one weighing is kept at a time.
  std::optional<Weighing> weighing;
  std::int64_t weighed = -1;
  return tabulate(type, [&](const Point& at) {
    const std::int64_t query = flat_index(queries, at);
    if (std::exchange(weighed, query) != query) weighing = weigh(attention, scale, at);
    return weighted_mean(*weighing, Line(attention.values, axis, at));
  });
}

Number sum_below(DType dtype, std::int64_t count, const std::function<Number(std::int64_t)>& term) {
  spend(count);
  RunningSum sum(dtype, count);
  for (std::int64_t i = 0; i < count; ++i) sum += term(i);
  return sum.total();
}

Tensor finite_part(const Tensor& x) {
  return tabulate(x.type(), [&](const Point& at) {
    const Number element = x[at];
    return element.is_finite() ? element : Number::unspecified(x.dtype()).kinked_by(element);
  });
}

bool has_all_rows(const Dims& dims) {
  return std::ranges::all_of(dims, [&](const Dim& dim) { return contains_all(dims, dim.dependencies()); });
}

void require_independent(const Dims& dims, const Dims& axes) {
  for (const Dim& dim : dims)
    require(!overlap(dim.dependencies(), axes), "dim {} depends on {}", dim, dim.dependencies() & axes);
}

void define_attention(Meanings& ops) { ops["dot_attention"] = dot_attention; }

}  // namespace dimfuzz::reference
