#include "reference/evaluate.hpp"

#include <ranges>

#include "lang/schema.hpp"
#include "reference/tape.hpp"

namespace dimfuzz::reference {
namespace {

void require_dtypes(const Step& step, const Call& call) {
  const OpSchema& schema = schema_of(step.op);
  for (const Argument& argument : step.arguments) {
    const DTypes allowed = schema[argument.parameter].dtypes;
    if (allowed == DTypes::any) continue;
    for_each_term(argument.term, [&](const Term& term) {
      if (!call.is_tensor(term)) return;
      const DType dtype = call.tensor(term).dtype();
      require(contains(allowed, dtype), "'{}' of {} cannot be {}", argument.parameter, step.op,
              name_of(dtype));
    });
  }
}

/// The parser takes any int for any of the int forms.
void require_positive_ints(const Step& step) {
  for (const auto& [name, term] : step.arguments) {
    if (!term.is<std::int64_t>() || !schema_of(step.op)[name].takes(Form::positive)) continue;
    require(term.as<std::int64_t>() > 0, "'{}' of {} must be above 0", name, step.op);
  }
}

}  // namespace

const Meanings& meanings() {
  static const Meanings table = [] {
    Meanings ops;
    define_language(ops);
#define DIMFUZZ_ADD(name) define_##name(ops);
    DIMFUZZ_FAMILIES(DIMFUZZ_ADD)
#undef DIMFUZZ_ADD
    return ops;
  }();
  return table;
}

Results evaluate(const Step& step, const Scope& scope) {
  const Call call(step, scope);
  require_dtypes(step, call);
  require_positive_ints(step);
  Results results = meanings().at(step.op)(call);
  require(step.results.empty() || step.results.size() == results.size(), "{} returns {} values here, not {}",
          step.op, results.size(), step.results.size());
  return results;
}

std::optional<Flaw> flaw_of(const Step& step, const Scope& scope) try {
  evaluate(step, scope);
  return std::nullopt;
} catch (const TooLarge&) {
  throw;
} catch (const MissingDim&) {
  return Flaw::missing_dim;
} catch (const WrongSizes&) {
  return Flaw::wrong_sizes;
} catch (const OutOfRange&) {
  return Flaw::out_of_range;
} catch (const Invalid&) {
  return Flaw::other;
}

void assign(const Step& step, const Results& results, Scope& scope) {
  require(step.results.size() >= results.size(), "{} returns {} values here, which need a name or _ each",
          step.op, results.size());
  for (auto&& [name, value] : std::views::zip(step.results, recorded(step, results, scope))) {
    if (name == placeholder) continue;
    if (const auto* dim = std::get_if<Dim>(&value)) dim->offer_name(name);
    scope.insert_or_assign(name, std::move(value));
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
