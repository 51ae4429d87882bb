#include <algorithm>

#include "reference/call.hpp"
#include "reference/functions.hpp"
#include "reference/ops/dims.hpp"

namespace dimfuzz::reference {
namespace {

std::int64_t half_of(const Dim& feat) {
  require(feat.is_static() && feat.largest() > 0 && feat.largest() % 2 == 0,
          "dim {} must be static, even and above 0", feat);
  return feat.largest() / 2;
}

/// Sines, then cosines, of each position at frequencies that fall from 1 to 1 / base in `steps` steps.
Tensor encode(const Call& call, const Tensor& positions, const Term& base, std::int64_t steps) {
  const Dim& feat = call.dim("feat_dim");
  const DType dtype = call.dtype("dtype");
  const std::int64_t half = half_of(feat);
  const auto number = [&](std::int64_t value) { return Number::of_int(dtype, value); };
  const Number wide_base = Number::of_term(widened(dtype), base);
  require(wide_base.real() > 0, "'base' must be above 0");
  const Number decay = log(wide_base).to(dtype) / number(steps);
  return tabulate(Type{positions.dims(), dtype}.with({feat}), [&](const Point& at) {
    const Number angle = positions[at].to(dtype) * exp(-decay * number(at[feat] % half));
    return at[feat] < half ? sin(angle) : cos(angle);
  });
}

Number position(std::int64_t value) { return Number::of_int(DType::int64, value); }

Results sinusoidal(const Call& call) {
  const bool is_single_step = !call.is_dim(call["spatial_dim"]);
  require(!is_single_step || call.has("offset"), "a single step needs an 'offset'");
  const Tensor offset = call.operand(call.has("offset") ? call["offset"] : Term{0}, DType::int64);
  require(is_int(offset.dtype()), "'offset' must hold ints");
  const Dims time = is_single_step ? Dims{} : Dims{call.dim("spatial_dim")};
  const Tensor positions = tabulate(Type{offset.dims(), DType::int64}.with(time), [&](const Point& at) {
    return offset[at].to(DType::int64) + position(is_single_step ? 0 : at[time.front()]);
  });
  return {
      encode(call, positions, call["base"], std::max<std::int64_t>(half_of(call.dim("feat_dim")) - 1, 1))};
}

Results relative(const Call& call) {
  const Dim& keys = call.dim("key_value_spatial_dim");
  const Number offset = Number::of_term(DType::int64, call["query_offset"]);
  const auto encoded = [&](const Dim& out, const Dims& rows, const auto& last_query) -> Results {
    const Tensor positions = tabulate({rows | Dims{out}, DType::int64}, [&](const Point& at) {
      return position(at[out] - last_query(at)) - offset;
    });
    return {encode(call, positions, Term{10000}, half_of(call.dim("feat_dim"))), out};
  };
  if (!call.is_dim(call["query_spatial_dim"])) {
    require(offset.integer() == 0, "a single step takes no 'query_offset'");
    return encoded(keys, keys.dependencies(), [&](const Point& at) { return keys.size(at) - 1; });
  }
  const Dim& queries = call.dim("query_spatial_dim");
  require(queries.largest() > 0, "dim {} has no query", queries);
  const Dim out = derive({at_largest(queries), at_largest(keys)},
                         [&](const Point&) { return queries.largest() - 1 + keys.largest(); });
  return encoded(out, {}, [&](const Point&) { return queries.largest() - 1; });
}

}  // namespace

void define_encoding(Meanings& ops) {
  ops["sinusoidal_positional_encoding"] = sinusoidal;
  ops["relative_positional_encoding"] = relative;
  ops["sinusoidal_encoding"] = [](const Call& call) {
    const std::int64_t steps = std::max<std::int64_t>(half_of(call.dim("feat_dim")) - 1, 1);
    return Results{encode(call, call.tensor("indices"), call["base"], steps)};
  };
}

}  // namespace dimfuzz::reference
