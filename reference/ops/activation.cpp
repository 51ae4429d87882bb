#include <limits>
#include <numbers>

#include "reference/call.hpp"
#include "reference/functions.hpp"

namespace dimfuzz::reference {
namespace {

using N = const Number&;
using Function = Number (*)(N);

Number like(N a, double value) { return Number::of_real(a.dtype(), value); }

Number relu(N a) { return maximum(a, like(a, 0)); }

/// What an exponential linear unit adds to `relu`.
Number dip(N a) { return exp(minimum(a, like(a, 0))) - like(a, 1); }

// These two are smooth at 0 although their parts are not, so they state their own slopes.

Number relu_square(N a) {
  const Number positive = relu(a.constant());
  return (positive * positive).with_slope(a, positive + positive);
}

Number elu(N a) {
  const Number x = a.constant();
  return (relu(x) + dip(x)).with_slope(a, dip(x) + like(a, 1));
}

Number selu(N a) { return like(a, 1.0507009873554805) * (relu(a) + like(a, 1.6732632423543772) * dip(a)); }

Number silu(N a) { return a * sigmoid(a); }

Number gelu(N a) { return a * (like(a, 0.5) * (like(a, 1) + erf(a / like(a, std::numbers::sqrt2)))); }

const std::map<std::string_view, Function>& functions() {
  static const std::map<std::string_view, Function> table{
      {"identity", [](N a) { return a; }},
      {"square", [](N a) { return a * a; }},
      {"abs", [](N a) { return maximum(a, -a); }},
      {"exp", exp},
      {"expm1", expm1},
      {"log", log},
      {"log1p", log1p},
      {"sqrt", sqrt},
      {"rsqrt", rsqrt},
      {"sin", sin},
      {"cos", cos},
      {"tanh", tanh},
      {"ceil", ceil},
      {"floor", floor},
      {"round", round},
      {"sigmoid", sigmoid},
      {"log_sigmoid", log_sigmoid},
      {"relu", relu},
      {"relu_square", relu_square},
      {"elu", elu},
      {"selu", selu},
      {"silu", silu},
      {"swish", silu},
      {"gelu", gelu},
  };
  return table;
}

Results safe_log(const Call& call) {
  const Tensor& a = call.tensor("a");
  const double tiniest = facts_of(a.dtype()).tiniest;
  const Number eps = call.has("eps") ? call.number("eps", a.dtype()) : Number::of_real(a.dtype(), tiniest);
  return {tabulate(a.type(), [&](const Point& at) { return log(maximum(a[at], eps)); })};
}

Results gating(const Call& call) {
  const Tensor& x = call.tensor("x");
  const std::optional<Dim> axis = call.has("axis") ? call.optional_dim("axis") : x.type().feature_dim;
  require(axis.has_value(), "gating needs 'axis' or a feature_dim");
  const Type rows = x.type().without({*axis});
  require(axis->is_static() && axis->largest() % 2 == 0, "dim {} must be static and even", *axis);
  const Dim half = call.out_dim(Dim(axis->largest() / 2));
  Type type = rows.with({half});
  if (x.type().feature_dim == axis) type.feature_dim = half;

  const Function act = functions().at(call.text("act_func"));
  const Function gate = functions().at(call.text("gate_func"));
  const auto element = [&](const Point& at) {
    return act(x[at.with(*axis, at[half])]) * gate(x[at.with(*axis, half.largest() + at[half])]);
  };
  return {tabulate(type, element), half};
}

}  // namespace

void define_activation(Meanings& ops) {
  for (const auto& [name, function] : functions()) {
    ops[name] = [name, function](const Call& call) {
      const Tensor& a = call.tensor(schema_of(name).parameters.front().name);
      return Results{tabulate(a.type(), [&](const Point& at) { return function(a[at]); })};
    };
  }
  ops["safe_log"] = safe_log;
  ops["gating"] = gating;
}

}  // namespace dimfuzz::reference
