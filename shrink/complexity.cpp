#include "shrink/complexity.hpp"

#include <algorithm>
#include <cmath>

#include "edit/edit.hpp"
#include "lang/print.hpp"

namespace dimfuzz {
namespace {

/// Small whole numbers, common dtypes and early choices weigh least.
double weight(const Term& term, const Parameter& parameter) {
  if (term.is<bool>()) return term.as<bool>() ? 1 : 0;
  if (term.is<std::int64_t>()) return std::abs(2 * static_cast<double>(term.as<std::int64_t>()) - 1.0 / 4);
  if (term.is<double>()) return std::isfinite(term.as<double>()) ? 100 + std::ssize(print(term)) : 1000;
  if (!term.is<std::string>()) return 0;
  if (const auto dtype = dtype_named(term.as<std::string>())) {
    return *dtype == DType::float32 ? 0 : *dtype == DType::int32 ? 10 : 20;
  }
  return std::ranges::find(parameter.choices, term.as<std::string>()) - parameter.choices.begin();
}

/// Sizes that an op computes are not in the text, and count through that op's inputs.
void add_sizes(const Case& program, const Term& size, Complexity& total) {
  if (size.is<Name>()) {
    const std::size_t maker = definition_of(program, size.as<Name>().text);
    if (maker == program.steps.size() || program.steps[maker].op != "tensor") return;
    for_each_term(program.steps[maker]["values"], [&](const Term& each) {
      if (each.is_number()) add_sizes(program, each, total);
    });
  } else if (size.is<std::int64_t>()) {
    total.empty_sequences += size.as<std::int64_t>() == 0 ? 1 : 0;
    total.sizes += std::clamp<std::int64_t>(size.as<std::int64_t>(), 0, reference::max_elements);
  }
}

}  // namespace

Complexity complexity_of(const Case& program) {
  Complexity total{.statements = std::ssize(program.steps)};
  for (const Step& step : program.steps) {
    const OpSchema& schema = schema_of(step.op);
    total.ops += schema.is_op() ? 1 : 0;
    if (step.op == "tensor") total.axes += std::ssize(step["dims"].as<Term::List>());
    if (step.op == "dim") add_sizes(program, step["size"], total);
    if (step.op == "sequences") {
      total.spare_widths += step.find("width") != nullptr ? 1 : 0;
      total.sequences += std::ssize(step["lengths"].as<Term::List>());
    }
    for (const auto& [name, argument] : step.arguments) {
      const Parameter& parameter = schema[name];
      const bool is_bulk = parameter.takes(Form::values);
      total.storage_options += parameter.role == Role::storage ? 1 : 0;
      for_each_term(argument, [&](const Term& term) {
        if (!is_bulk) total.arguments += term.is<Name>() ? 2 : 1;
        total.values += weight(term, parameter);
      });
    }
  }
  return total;
}

}  // namespace dimfuzz
