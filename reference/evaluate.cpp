#include "reference/evaluate.hpp"

#include <ranges>

#include "lang/signature.hpp"

namespace dimfuzz::reference {
namespace {

const Meanings& meanings() {
  static const Meanings table = [] {
    Meanings ops;
    for (const auto define : {define_language, define_dims, define_elementwise, define_reduce, define_shape,
                              define_index, define_mask, define_encoding}) {
      define(ops);
    }
    return ops;
  }();
  return table;
}

void require_dtypes(const Step& step, const Call& call) {
  const Signature& signature = signature_of(step.op);
  for (const Argument& argument : step.arguments) {
    const DTypes allowed = signature[argument.parameter].dtypes;
    if (allowed == DTypes::any) continue;
    for_each_term(argument.term, [&](const Term& term) {
      if (!call.is_tensor(term)) return;
      const DType dtype = call.tensor(term).dtype();
      require(contains(allowed, dtype), "'{}' of {} cannot be {}", argument.parameter, step.op,
              name_of(dtype));
    });
  }
}

}  // namespace

Results evaluate(const Step& step, const Scope& scope) {
  const Call call(step, scope);
  require_dtypes(step, call);
  return meanings().at(step.op)(call);
}

bool is_invalid(const Step& step, const Scope& scope) try {
  evaluate(step, scope);
  return false;
} catch (const TooLarge&) {
  throw;
} catch (const Invalid&) {
  return true;
}

void assign(const Step& step, const Results& results, Scope& scope) {
  for (const auto& [name, value] : std::views::zip(step.results, results)) {
    if (name == placeholder) continue;
    if (const auto* dim = std::get_if<Dim>(&value)) dim->offer_name(name);
    scope.insert_or_assign(name, value);
  }
  if (step.op == "drop") {
    for (const std::string& name : step.inputs()) scope.erase(name);
  }
}

Results stored(const Results& results) {
  Results held = results;
  for (Value& value : held) {
    auto* tensor = std::get_if<Tensor>(&value);
    if (tensor == nullptr || !is_float(tensor->dtype())) continue;
    *tensor = tabulate(tensor->type(), [&](const Point& at) { return (*tensor)[at].stored(); });
  }
  return held;
}

void advance(const Step& step, Scope& scope) { assign(step, stored(evaluate(step, scope)), scope); }

}  // namespace dimfuzz::reference
