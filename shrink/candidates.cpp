#include "shrink/candidates.hpp"

#include <algorithm>
#include <ranges>

#include "check/gradients.hpp"
#include "edit/edit.hpp"
#include "lang/schema.hpp"
#include "lang/storage.hpp"
#include "traits/storage_options.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using Cases = std::vector<Case>;

/// Past this many elements or indices, moves that take them one by one wait for the others to make room.
constexpr std::int64_t few = 24;

/// Collects copies of a case that each have one step changed.
class Variants {
 public:
  Variants(const FailingCase& failing_case, std::size_t index)
      : program_(failing_case.program), index_(index) {}

  void add(const std::function<void(Step&)>& change) { change(cases_.emplace_back(program_).steps[index_]); }
  void set(std::string_view parameter, const Term& term) {
    add([&](Step& step) { step.set(parameter, term); });
  }
  Cases take() { return std::move(cases_); }

 private:
  const Case& program_;
  std::size_t index_;
  Cases cases_;
};

const Dim* declared_dim(const FailingCase& failing_case, std::size_t index) {
  const bool is_dim = failing_case.program.steps[index].op == "dim" && !failing_case.results[index].empty();
  return is_dim ? &std::get<Dim>(failing_case.results[index].front()) : nullptr;
}

Cases remove_step(const FailingCase& failing_case, std::size_t index) {
  return {without_steps(failing_case.program, [&](std::size_t other) { return other == index; })};
}

Cases inline_results(const FailingCase& failing_case, std::size_t index) {
  const std::vector<Held>& held = failing_case.held[index];
  if (is_literal(failing_case.program.steps[index]) || held.empty()) return {};
  Cases cases{with_literals(failing_case.program, index, held)};
  // A result is mostly stored as the inputs are, and the failure may need that.
  Case stored_alike = with_options_of_inputs(failing_case.program, index, cases.front());
  if (stored_alike != cases.front()) cases.push_back(std::move(stored_alike));
  return cases;
}

bool are_alike(const Value& a, const Value& b) {
  if (a.index() != b.index() || std::holds_alternative<Handle>(a)) return false;
  if (const auto* tensor = std::get_if<Tensor>(&a)) {
    return tensor->dtype() == std::get<Tensor>(b).dtype() &&
           same_set(tensor->dims(), std::get<Tensor>(b).dims());
  }
  const Dim& dim = std::get<Dim>(a);
  // One static dim in two roles saves a line, but is harder to read than two.
  return dim.is_ragged() && same_set(dim.dependencies(), std::get<Dim>(b).dependencies()) &&
         same_values(dim.sizes(), std::get<Dim>(b).sizes());
}

/// Uses one of the step's own inputs, or a value like it, in the place of its result.
Cases use_earlier_value(const FailingCase& failing_case, std::size_t index) {
  const Step& step = failing_case.program.steps[index];
  if (failing_case.results[index].size() != 1 || index == failing_case.failure.step) return {};
  Case rest = failing_case.program;
  rest.steps.erase(rest.steps.begin() + index);
  Cases cases;
  for (std::size_t earlier = 0; earlier < index; ++earlier) {
    for (const auto& [name, value] :
         std::views::zip(rest.steps[earlier].results, failing_case.results[earlier])) {
      if (std::ranges::contains(step.inputs(), name) ||
          are_alike(value, failing_case.results[index].front())) {
        cases.push_back(renamed(rest, {{step.results.front(), name}}));
      }
    }
  }
  return cases;
}

Cases remove_argument(const FailingCase& failing_case, std::size_t index) {
  const Step& step = failing_case.program.steps[index];
  Variants variants(failing_case, index);
  for (const Argument& argument : step.arguments) {
    if (!schema_of(step.op)[argument.parameter].fallback) continue;
    variants.add([&](Step& changed) { changed.erase(argument.parameter); });
  }
  return variants.take();
}

/// From one list, or from all of that length and from the results, since such lists often run in parallel.
Cases remove_list_item(const FailingCase& failing_case, std::size_t index) {
  const Step& step = failing_case.program.steps[index];
  if (is_literal(step)) return {};
  Variants variants(failing_case, index);
  for (const Argument& argument : step.arguments) {
    if (!argument.term.is<Term::List>()) continue;
    const std::size_t length = argument.term.items().size();
    for (std::size_t item = 0; item < length; ++item) {
      const auto remove = [&](Term& list) {
        if (list.is<Term::List>() && list.items().size() == length) {
          list.as<Term::List>().erase(list.as<Term::List>().begin() + item);
        }
      };
      variants.add([&](Step& changed) { remove(*changed.find(argument.parameter)); });
      variants.add([&](Step& changed) {
        for (Argument& other : changed.arguments) remove(other.term);
        if (schema_of(step.op).dim_per_item_of != argument.parameter) return;
        changed.results.erase(changed.results.end() - length + item);
      });
    }
  }
  return variants.take();
}

Cases remove_dim(const FailingCase& failing_case, std::size_t index) {
  const Dim* dim = declared_dim(failing_case, index);
  if (dim == nullptr || dim->name() == placeholder) return {};
  Cases cases;
  for (std::int64_t kept = 0; kept < std::clamp<std::int64_t>(dim->largest(), 1, 4); ++kept) {
    cases.push_back(without_dim(failing_case.program, dim->name(), kept));
  }
  return cases;
}

/// From sizes and indices only. An operand that lacks a dim is no simpler, and leads to other bugs.
Cases remove_axis(const FailingCase& failing_case, std::size_t index) {
  const Step& step = failing_case.program.steps[index];
  const auto counts_with_it = [&](const Step& user) {
    return std::ranges::any_of(user.arguments, [&](const Argument& argument) {
      const Parameter& parameter = schema_of(user.op)[argument.parameter];
      return (parameter.takes(Form::batched_tensor) || parameter.takes(Form::amounts)) &&
             std::ranges::contains(Step{.arguments{argument}}.inputs(), step.results.front());
    });
  };
  if (step.op != "tensor" || std::ranges::none_of(failing_case.program.steps, counts_with_it)) return {};
  Variants variants(failing_case, index);
  for (const Term& dim : step["dims"].items()) {
    for (const std::int64_t kept : {0, 1, 2}) {
      variants.add([&](Step& changed) { changed = without_axis(step, dim.as<Name>().text, kept); });
    }
  }
  return variants.take();
}

Cases resize_dim(const FailingCase& failing_case, std::size_t index) {
  const Dim* dim = declared_dim(failing_case, index);
  if (dim == nullptr || dim->name() == placeholder) return {};
  Variants variants(failing_case, index);
  for (const std::int64_t size : {1L, 2L, dim->largest() / 2, dim->largest()}) variants.set("size", {size});
  Cases cases = variants.take();
  for (std::int64_t gone = dim->largest() - 1; gone >= 0 && gone >= dim->largest() - few; --gone) {
    cases.push_back(without_index(failing_case.program, dim->name(), gone));
  }
  return cases;
}

std::vector<Term> simpler_numbers(const Term& term) {
  if (term.is<bool>()) return {{false}};
  if (term.is<Name>()) return {{1}, {0}, {2}};
  if (term.is<std::int64_t>()) {
    const auto value = term.as<std::int64_t>();
    return {{0}, {1}, {2}, {-1}, {value / 2}, {value - (value > 0 ? 1 : -1)}};
  }
  if (term.is<double>()) return {{0}, {1}, {-1}, {2}, {0.5}};
  return {};
}

void simplify_each_term(Variants& variants, const Argument& argument) {
  std::int64_t position = 0;
  for_each_term(argument.term, [&](const Term& term) {
    for (const Term& simpler : simpler_numbers(term)) {
      variants.add([&](Step& changed) {
        std::int64_t seen = 0;
        for_each_term(*changed.find(argument.parameter), [&](Term& old) {
          if (seen++ == position) old = simpler;
        });
      });
    }
    ++position;
  });
}

bool has_numbers(Form form) {
  using enum Form;
  return std::ranges::contains(std::array{number, natural, positive, ints, fraction, amounts}, form);
}

Cases simplify_arguments(const FailingCase& failing_case, std::size_t index) {
  const Step& step = failing_case.program.steps[index];
  Variants variants(failing_case, index);
  for (const Argument& argument : step.arguments) {
    const Parameter& parameter = schema_of(step.op)[argument.parameter];
    // Only the target knows which other values it takes.
    if (&parameter == &any_storage_option()) continue;
    for (const std::string_view choice : parameter.choices)
      variants.set(parameter.name, {std::string(choice)});
    if (parameter.takes(Form::dtype)) {
      for (const char* dtype : {"float32", "int32"}) variants.set(parameter.name, {dtype});
    }
    if (parameter.takes(Form::axis) && argument.term.items().size() == 1) {
      variants.set(parameter.name, argument.term.items().front());
    }
    if (std::ranges::any_of(parameter.forms, has_numbers)) {
      simplify_each_term(variants, argument);
    }
  }
  return variants.take();
}

/// Operands must agree in dtype, so all literals of one change together.
Cases change_dtype(const FailingCase& failing_case, std::size_t index) {
  const Step& step = failing_case.program.steps[index];
  if (step.op != "tensor") return {};
  Cases cases;
  for (const char* dtype : {"float32", "int32"}) {
    for (Step& other : cases.emplace_back(failing_case.program).steps) {
      if (other.op == "tensor" && other["dtype"] == step["dtype"]) other.set("dtype", {dtype});
    }
  }
  return cases;
}

Cases simplify_values(const FailingCase& failing_case, std::size_t index) {
  const Step& step = failing_case.program.steps[index];
  if (step.op != "tensor") return {};
  Variants variants(failing_case, index);
  std::int64_t count = 0;
  for (const std::int64_t constant : {0, 1}) {
    variants.add(
        [&](Step& changed) { for_each_number(changed, [&](Term& number) { number = {constant}; }); });
  }
  variants.add([&](Step& changed) { for_each_number(changed, [&](Term& number) { number = {++count}; }); });
  if (count <= few) simplify_each_term(variants, {"values", step["values"]});
  return variants.take();
}

}  // namespace

std::span<const Move> all_moves() {
  static constexpr std::array<Move, 12> moves{remove_step,        shorten_gradient, inline_results,
                                              use_earlier_value,  remove_argument,  remove_dim,
                                              remove_list_item,   remove_axis,      resize_dim,
                                              simplify_arguments, change_dtype,     simplify_values};
  return moves;
}

std::span<const Move> moves_for_models() {
  static constexpr std::array<Move, 2> moves{remove_step, remove_argument};
  return moves;
}

}  // namespace dimfuzz
