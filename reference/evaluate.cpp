#include "reference/evaluate.hpp"

#include <ranges>

#include "lang/schema.hpp"
#include "reference/tape.hpp"
#include "reference/work.hpp"

namespace dimfuzz::reference {
namespace {

void require_dtypes(const Call& call, const Parameter& parameter, const Term& term) {
  if (term.is<Term::List>()) {
    for (const Term& item : term.as<Term::List>()) require_dtypes(call, parameter, item);
  } else if (call.is_tensor(term)) {
    const DType dtype = call.tensor(term).dtype();
    require(contains(parameter.dtypes, dtype), "'{}' of {} cannot be {}", parameter.name, call.step().op,
            name_of(dtype));
  }
}

/// What the parser cannot check, or does not: it takes any int for any of the int forms.
void require_fitting_arguments(const Call& call, const OpSchema& schema) {
  for (const auto& [name, term] : call.step().arguments) {
    const Parameter& parameter = schema[name];
    if (parameter.dtypes != DTypes::any) require_dtypes(call, parameter, term);
    if (term.is<std::int64_t>() && parameter.takes(Form::positive))
      require(term.as<std::int64_t>() > 0, "'{}' of {} must be above 0", name, schema.name);
  }
}

const Meanings::mapped_type& meaning_of(const OpSchema& schema) {
  static const auto by_place =
      all_schemas() | std::views::transform([](const OpSchema& op) { return meanings().find(op.name); }) |
      std::ranges::to<std::vector>();
  const auto found = by_place[&schema - all_schemas().data()];
  if (found == meanings().end()) throw std::out_of_range(fmt::format("{} has no meaning", schema.name));
  return found->second;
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
  const WorkBudget budget;
  const Call call(step, scope);
  const OpSchema& schema = schema_of(step.op);
  require_fitting_arguments(call, schema);
  Results results = meaning_of(schema)(call);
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
  Results held;
  held.reserve(results.size());
  for (const Value& value : results) {
    const auto* tensor = std::get_if<Tensor>(&value);
    tensor != nullptr&& is_float(tensor->dtype()) ? held.emplace_back(tensor->stored())
                                                  : held.emplace_back(value);
  }
  return held;
}

void advance(const Step& step, Scope& scope) { assign(step, stored(evaluate(step, scope)), scope); }

}  // namespace dimfuzz::reference
