#include <algorithm>
#include <cmath>
#include <ranges>

#include "lang/schema.hpp"
#include "reference/call.hpp"
#include "reference/functions.hpp"
#include "reference/ops/operands.hpp"

namespace dimfuzz::reference {
namespace {

using N = const Number&;

struct Binary {
  std::string_view op;
  Number (*apply)(N, N);
  /// What `combine` or `compare` call it, besides its name.
  std::vector<std::string_view> kinds;
  bool compares = false;
};

const std::vector<Binary>& binary_ops() {
  static const std::vector<Binary> table{
      {"add", [](N a, N b) { return a + b; }, {"+"}},
      {"sub", [](N a, N b) { return a - b; }, {"-"}},
      {"mul", [](N a, N b) { return a * b; }, {"*"}},
      {"true_divide", [](N a, N b) { return a / b; }, {"truediv", "/"}},
      {"floor_divide", floor_divide, {"floordiv", "//"}},
      {"ceil_divide", [](N a, N b) { return -floor_divide(-a, b); }},
      {"mod", mod, {"%"}},
      {"pow", pow, {"**"}},
      {"squared_difference", [](N a, N b) { return (a - b) * (a - b); }},
      {"log_add_exp", [](N a, N b) { return log_sum_exp(a.dtype(), std::array{a, b}); }, {"logaddexp"}},
      {"maximum", maximum, {"max"}},
      {"minimum", minimum, {"min"}},
      {"logical_and", logical_and},
      {"logical_or", logical_or},
      {"equal", equal, {"=="}, true},
      {"not_equal", [](N a, N b) { return logical_not(equal(a, b)); }, {"!="}, true},
      {"less", less, {"<"}, true},
      {"less_equal", [](N a, N b) { return logical_or(less(a, b), equal(a, b)); }, {"<="}, true},
      {"greater", [](N a, N b) { return less(b, a); }, {">"}, true},
      {"greater_equal", [](N a, N b) { return logical_or(less(b, a), equal(a, b)); }, {">="}, true},
  };
  return table;
}

const Binary& binary_op(std::string_view kind) {
  return *std::ranges::find_if(
      binary_ops(), [&](const Binary& op) { return op.op == kind || std::ranges::contains(op.kinds, kind); });
}

/// A tensor, or a number that still waits for its dtype.
using Operand = std::variant<Tensor, Term>;

Operand operand(const Call& call, const Term& term) {
  return call.is_tensor(term) ? Operand(call.tensor(term)) : term;
}

Tensor as_tensor(const Operand& operand, DType dtype) {
  const auto* tensor = std::get_if<Tensor>(&operand);
  return tensor != nullptr ? *tensor : scalar(Number::of_term(dtype, std::get<Term>(operand)));
}

std::vector<Tensor> tensors_among(std::initializer_list<Operand> operands) {
  std::vector<Tensor> tensors;
  tensors.reserve(operands.size());
  for (const Operand& operand : operands) {
    if (const auto* tensor = std::get_if<Tensor>(&operand)) tensors.push_back(*tensor);
  }
  return tensors;
}

DType common_dtype(const std::vector<Tensor>& tensors) {
  require(!tensors.empty(), "one operand must be a tensor");
  DType widest = tensors.front().dtype();
  std::optional<DType> of_those_with_dims;
  for (const Tensor& x : tensors) {
    widest = promoted(widest, x.dtype());
    if (!x.dims().empty()) of_those_with_dims = promoted(of_those_with_dims.value_or(x.dtype()), x.dtype());
  }
  require(of_those_with_dims.value_or(widest) == widest, "only an operand without dims {} {}",
          std::ranges::contains(tensors, widest, &Tensor::dtype) ? "is" : "makes the result",
          name_of(widest));
  for (const Tensor& x : tensors)
    require(x.dtype() == widest || x.dtype() != DType::boolean, "bool meets a number");
  return widest;
}

Tensor apply(const Binary& op, const Operand& left, const Operand& right, bool broadcast_freely) {
  const std::vector<Tensor> tensors = tensors_among({left, right});
  const DType dtype = common_dtype(tensors);
  require(contains(schema_of(op.op)["a"].dtypes, dtype), "{} does not take {}", op.op, name_of(dtype));
  const Tensor a = as_tensor(left, dtype);
  const Tensor b = as_tensor(right, dtype);

  Type type{broadcast({a, b}, broadcast_freely), op.compares ? DType::boolean : dtype};
  if (tensors.size() == 1) type.feature_dim = tensors.front().type().feature_dim;
  const auto& sparse_a = a.type().sparse_dim;
  const auto& sparse_b = b.type().sparse_dim;
  if (!op.compares && !is_float(dtype) && (!sparse_a || !sparse_b || sparse_a == sparse_b)) {
    type.sparse_dim = sparse_a ? sparse_a : sparse_b;
  }
  // A bad divisor or exponent makes the call invalid even where no element of the result comes from it.
  if (is_int(dtype))
    for_each_point(b.dims(), {},
                   [&](const Point& at) { op.apply(Number::unspecified(dtype), b[at].to(dtype)); });
  return tabulate(type, [&](const Point& at) { return op.apply(a[at].to(dtype), b[at].to(dtype)); });
}

Tensor apply(const Binary& op, const Call& call, bool broadcast_freely) {
  return apply(op, operand(call, call["a"]), operand(call, call["b"]), broadcast_freely);
}

/// The first of the numbers that `op` picks, with the dtype in which it is written.
Tensor pick_number(const Binary& op, const Term::List& numbers) {
  const auto value = [](const Term& number) { return Number::of_term(DType::float64, number); };
  const Number best = *std::ranges::fold_left_first(numbers | std::views::transform(value), op.apply);
  const auto winner = std::ranges::find(numbers, best.real(), [&](const Term& n) { return value(n).real(); });
  require(winner != numbers.end(), "NaN has no order among numbers");
  return scalar(Number::of_term(winner->is<double>() ? DType::float32 : DType::int32, *winner));
}

/// Starts from the first tensor, which gives the numbers before it a dtype.
Results fold(const Binary& op, const Call& call) {
  Term::List terms{call["a"], call["b"]};
  terms.append_range(call["other_tensors"].items());
  const auto first = std::ranges::find_if(terms, [&](const Term& term) { return call.is_tensor(term); });
  if (first == terms.end()) return {pick_number(op, terms)};
  Tensor result = call.tensor(*first);
  terms.erase(first);
  for (const Term& other : terms) result = apply(op, result, operand(call, other), false);
  return {result};
}

/// `decisive` is the bool that settles the result alone.
Results opt_logical(const Call& call, std::string_view op, bool decisive) {
  const Term& a = call["a"];
  const Term& b = call["b"];
  if (call.is_tensor(a) && call.is_tensor(b)) return {apply(binary_op(op), call, false)};
  if (a == Term{decisive} || b == Term{decisive}) return {scalar(Number::of_bool(decisive))};
  const Tensor other = call.operand(call.is_tensor(a) ? a : b, DType::boolean);
  return {tabulate(other.type(), [&](const Point& at) { return other[at]; })};
}

/// For an op whose operands share a dtype: those of `parameters` that are given.
Type blend_of(const Call& call, std::initializer_list<std::string_view> parameters) {
  std::vector<Tensor> tensors;
  for (const std::string_view parameter : parameters) {
    if (call.is_tensor(call[parameter])) tensors.push_back(call.tensor(parameter));
  }
  Type type = mixture(tensors, broadcast(tensors, call.flag("allow_broadcast_all_sources")));
  if (tensors.size() == 1) type.feature_dim = tensors.front().type().feature_dim;
  return type;
}

Results by_kind(const Call& call, bool may_broadcast_all) {
  if (call.has("dim_order")) require_distinct(call.dims("dim_order"));
  return {apply(binary_op(call.text("kind")), call, may_broadcast_all)};
}

Results clip_by_value(const Call& call) {
  const Tensor& x = call.tensor("x");
  const Type type = blend_of(call, {"x", "clip_value_min", "clip_value_max"});
  require(type.sparse_dim == x.type().sparse_dim, "a bound is sparse, and 'x' is not");
  const auto bound = [&](std::string_view parameter) {
    return call.has(parameter) ? std::optional(call.operand(call[parameter], x.dtype())) : std::nullopt;
  };
  const std::optional<Tensor> low = bound("clip_value_min");
  const std::optional<Tensor> high = bound("clip_value_max");
  return {tabulate(type, [&](const Point& at) {
    Number raised = low ? maximum(x[at], (*low)[at]) : x[at];
    if (!high) return raised;
    const bool are_crossed = low && less((*high)[at], (*low)[at]).truth();
    const Number clipped = minimum(raised, (*high)[at]);
    return are_crossed
               ? Number::unspecified(x.dtype()).kinked_by(x[at]).kinked_by((*low)[at]).kinked_by(clipped)
               : clipped;
  })};
}

Results lerp(const Call& call) {
  const Type type = blend_of(call, {"start", "end", "weight"});
  const Tensor& start = call.tensor("start");
  const Tensor& end = call.tensor("end");
  const Tensor weight = call.operand(call["weight"], type.dtype);
  return {tabulate(type, [&](const Point& at) {
    // An operand that is not finite makes this not finite, and then it matters from which end one starts.
    const Number mixed = start[at] + weight[at] * (end[at] - start[at]);
    return mixed.is_finite() ? mixed : Number::unspecified(type.dtype).kinked_by(mixed);
  })};
}

Results where(const Call& call) {
  const Tensor& cond = call.tensor("cond");
  require(cond.dtype() == DType::boolean, "'cond' must be bool, not {}", name_of(cond.dtype()));
  const std::vector<Tensor> tensors =
      tensors_among({operand(call, call["true_"]), operand(call, call["false_"])});
  DType dtype = call["true_"].is<bool>() ? DType::boolean : DType::int32;
  if (call["true_"].is<double>()) dtype = DType::float32;
  if (!tensors.empty()) dtype = tensors.front().dtype();
  require(!tensors.empty() || call["true_"].is<bool>() == call["false_"].is<bool>(), "bool meets a number");
  const Tensor yes = call.operand(call["true_"], dtype);
  const Tensor no = call.operand(call["false_"], dtype);

  Type type = mixture({yes, no}, broadcast({cond, yes, no}, call.flag("allow_broadcast_all_sources")));
  if (tensors.size() == 1) type.feature_dim = tensors.front().type().feature_dim;
  return {tabulate(type, [&](const Point& at) {
    if (!cond[at].specified()) return Number::unspecified(dtype);
    return cond[at].truth() ? yes[at] : no[at];
  })};
}

Results cast(const Call& call) {
  const Tensor& x = call.tensor("tensor");
  Type type = x.type().holding(call.dtype("dtype"));
  const std::optional<Dim>& classes = x.type().sparse_dim;
  const bool is_binary = classes && classes->is_static() && classes->largest() == 2;
  if (is_int(type.dtype) || (type.dtype == DType::boolean && is_binary)) type.sparse_dim = classes;
  return {tabulate(type, [&](const Point& at) { return x[at].to(type.dtype); })};
}

auto unary(Number (*apply)(N)) {
  return [apply](const Call& call) {
    const Tensor& a = call.tensor("a");
    return Results{tabulate(a.type(), [&](const Point& at) { return apply(a[at]); })};
  };
}

auto classify(bool (*holds)(double)) {
  return [holds](const Call& call) {
    const Tensor& a = call.tensor("a");
    return Results{tabulate(a.type().holding(DType::boolean), [&](const Point& at) {
      return a[at].specified() ? Number::of_bool(holds(a[at].real())) : Number::unspecified(DType::boolean);
    })};
  };
}

}  // namespace

void define_elementwise(Meanings& ops) {
  for (const Binary& op : binary_ops()) {
    ops[op.op] = [&](const Call& call) { return Results{apply(op, call, false)}; };
  }
  for (const auto* name : {"maximum", "minimum"}) {
    ops[name] = [name](const Call& call) { return fold(binary_op(name), call); };
  }
  ops["combine"] = ops["compare"] = [](const Call& call) {
    return by_kind(call, call.flag("allow_broadcast_all_sources"));
  };
  ops["combine_bc"] = ops["compare_bc"] = [](const Call& call) { return by_kind(call, true); };
  ops["neg"] = unary([](N a) { return -a; });
  ops["reciprocal"] = unary([](N a) { return Number::of_int(a.dtype(), 1) / a; });
  ops["logical_not"] = unary(logical_not);
  ops["opt_logical_or"] = [](const Call& call) { return opt_logical(call, "logical_or", true); };
  ops["opt_logical_and"] = [](const Call& call) { return opt_logical(call, "logical_and", false); };
  ops["is_finite"] = classify([](double a) { return std::isfinite(a); });
  ops["is_infinite"] = classify([](double a) { return std::isinf(a); });
  ops["is_neg_infinite"] = classify([](double a) { return std::isinf(a) && a < 0; });
  ops["clip_by_value"] = clip_by_value;
  ops["lerp"] = lerp;
  ops["where"] = where;
  ops["cast"] = cast;
}

}  // namespace dimfuzz::reference
