#include "reference/ops/attention.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "reference/call.hpp"
#include "reference/functions.hpp"

namespace dimfuzz::reference {
namespace {

/// How many keys the query at a point sees.
std::int64_t visible(const Attention& attention, const Point& at) {
  return attention.causal ? at[*attention.causal] + 1 : attention.axis.size(at);
}

/// Over `queries` and `places`, which stands for `axis` as the keys have it.
Tensor energies_of(const Attention& attention, const Dims& queries, const Dim& places) {
  const Dim& key_dim = attention.key_dim;
  const DType dtype = attention.query.dtype();
  const Number scale =
      attention.scale.value_or(Number::of_int(dtype, 1) / sqrt(Number::of_int(dtype, key_dim.largest())));
  return tabulate(Type{queries, dtype}.with({places}), [&](const Point& at) {
    const Point key = at.with(attention.axis, at[places]);
    const Number product = sum_below(dtype, key_dim.largest(), [&](std::int64_t i) {
      return attention.query[at.with(key_dim, i)] * attention.keys[key.with(key_dim, i)];
    });
    return (attention.bias ? product + attention.bias(at, at[places]) : product) * scale;
  });
}

/// The softmax over the visible keys, before it is divided by its sum.
Tensor weights_of(const Attention& attention, const Tensor& energies, const Dim& places) {
  const DType dtype = energies.dtype();
  const Tensor peak = tabulate(energies.type().without({places}), [&](const Point& at) {
    double largest = std::numeric_limits<float>::lowest();
    for (std::int64_t j = 0; j < visible(attention, at); ++j)
      largest = std::max(largest, energies[at.with(places, j)].real());
    return Number::of_real(dtype, largest);  // any shift cancels, so this one needs no bound
  });
  return tabulate(energies.type(), [&](const Point& at) {
    return at[places] < visible(attention, at) ? exp(energies[at] - peak[at]) : Number::unspecified(dtype);
  });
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
  Attention attention{.query = finite_part(call.tensor("query")),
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
  const Dim places(axis.largest());
  const Tensor energies = energies_of(attention, queries, places);
  const Tensor weights = weights_of(attention, energies, places);
  const Tensor totals = tabulate({queries, dtype}, [&](const Point& at) {
    return sum_below(dtype, visible(attention, at),
                     [&](std::int64_t j) { return weights[at.with(places, j)]; });
  });
  return tabulate({queries | (attention.values.dims() - Dims{axis}), dtype}, [&](const Point& at) {
    const std::int64_t count = visible(attention, at);
    const auto value = [&](std::int64_t j) { return attention.values[at.with(axis, j)]; };
    Number mean =
        sum_below(dtype, count, [&](std::int64_t j) { return weights[at.with(places, j)] * value(j); }) /
        totals[at];
    // A library hides later keys by a weight of 0, which does not hide NaN, forwards or backwards.
    bool is_open = count == 0;
    for (std::int64_t j = count; j < axis.size(at); ++j) {
      for (const Number& hidden : {energies[at.with(places, j)], value(j)}) {
        is_open |= !hidden.specified();
        mean = mean.with_slope(hidden, Number::of_int(dtype, 0));
      }
    }
    return is_open ? Number::unspecified(dtype).kinked_by(mean) : mean;
  });
}

Number sum_below(DType dtype, std::int64_t count, const std::function<Number(std::int64_t)>& term) {
  std::vector<Number> terms;
  terms.reserve(count);
  for (std::int64_t i = 0; i < count; ++i) terms.push_back(term(i));
  return sum(dtype, terms);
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
