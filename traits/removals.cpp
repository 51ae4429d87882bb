#include "traits/removals.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "edit/edit.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "traits/storage_options.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using Removals = std::vector<Removal>;

constexpr std::size_t max_orders = 24;

/// A `dim` or `tensor` statement of a case, with its value.
template <class Kind>
struct Literal {
  std::size_t index;
  const Step& step;
  const std::string& name;
  const Kind& value;
};

template <class Kind>
std::vector<Literal<Kind>> literals(const FailingCase& failing_case) {
  std::vector<Literal<Kind>> found;
  for (const auto& [index, step] : std::views::enumerate(failing_case.program.steps)) {
    if (!is_literal(step) || failing_case.results[index].size() != 1) continue;
    if (const auto* value = std::get_if<Kind>(&failing_case.results[index].front()))
      found.emplace_back(index, step, step.results.front(), *value);
  }
  return found;
}

Case with_argument(Case program, std::size_t index, std::string_view parameter, Term term) {
  program.steps[index].set(parameter, std::move(term));
  return program;
}

/// The case with a literal stored in each order.
std::vector<CaseVariant> reorderings(const Case& program, std::size_t index) {
  const Step& step = program.steps[index];
  const Term::List dims = step["dims"].items();
  std::vector<CaseVariant> variants;
  auto axes = std::views::iota(0UZ, dims.size()) | std::ranges::to<std::vector>();
  do {
    Term::List order;
    for (const std::size_t axis : axes) order.push_back(dims[axis]);
    variants.emplace_back(with_argument(program, index, "order", {order}),
                          fmt::format("{} is stored as {}", step.results.front(), print({order})));
  } while (variants.size() < max_orders && std::ranges::next_permutation(axes).found);
  return variants;
}

Dims with_their_rows(const Dims& dims) {
  Dims all = dims;
  for (const Dim& dim : dims) all = all | dim.dependencies();
  return all;
}

/// The case with a literal repeated along more dims. Nothing if that is past the limits.
std::optional<Case> widened(const Case& program, const Literal<Tensor>& x, const Dims& added) try {
  const Tensor wide = tabulate(x.value.type().with(added), [&](const Point& at) { return x.value[at]; });
  return with_literals(program, x.index, {{wide, {}, x.step["pad"]}});
} catch (const Invalid&) {
  return std::nullopt;
}

Removals make_static(const FailingCase& failing_case, bool is_ragged) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(failing_case)) {
    if (dim.is_static() || dim.is_ragged() != is_ragged) continue;
    removals.push_back(
        {{with_argument(failing_case.program, index, "size", {dim.largest()}), name + " is static"}});
  }
  return removals;
}

Removals change_padding(const FailingCase& failing_case, bool is_finite) {
  Removals removals;
  for (const auto& [index, step, name, x] : literals<Tensor>(failing_case)) {
    // With a capacity, a scalar-sized dim has padding too.
    const bool has_padding = std::ranges::any_of(x.dims(), &Dim::is_ragged) || step.find("pad") != nullptr;
    if (!has_padding || is_nonfinite(step["pad"]) == is_finite) continue;
    for (const std::int64_t junk : {0, 1, 9, -9}) {
      const Term pad = Number::of_int(x.dtype(), junk).term();
      removals.push_back({{with_argument(failing_case.program, index, "pad", pad),
                           fmt::format("{} is padded with {}", name, print(pad))}});
    }
  }
  return removals;
}

}  // namespace

bool is_nonfinite(const Term& term) { return term.is<double>() && !std::isfinite(term.as<double>()); }

bool names_half_dtype(const Step& step, const Argument& argument) {
  if (!argument.term.is<std::string>()) return false;
  const std::optional<DType> dtype = dtype_named(argument.term.as<std::string>());
  return dtype && is_half(*dtype) && schema_of(step.op)[argument.parameter].takes(Form::dtype);
}

bool has_empty_sequence(const Dim& dim) {
  if (dim.is_open()) return false;
  if (dim.largest() == 0 || !dim.is_ragged()) return dim.largest() == 0;
  return std::ranges::any_of(dim.sizes().cells(),
                             [](const Number& size) { return size.specified() && !size.truth(); });
}

bool is_nested(const Dim& dim) {
  return dim.dependencies().size() > 1 || std::ranges::any_of(dim.dependencies(), &Dim::is_ragged);
}

Dims broadcast_dims(const ValidCase& valid, std::size_t index) {
  const Results& results = valid.results[index];
  const Tensor* result = results.empty() ? nullptr : std::get_if<Tensor>(&results.front());
  Dims dims;
  if (result == nullptr) return dims;
  for (const std::string& input : valid.program.steps[index].inputs()) {
    const auto* operand = std::get_if<Tensor>(&valid.results[definition_of(valid.program, input)].front());
    if (operand != nullptr) dims = dims | (operand->dims() & result->dims());
  }
  return dims;
}

Removals remove_empty(const FailingCase& failing_case) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(failing_case)) {
    if (std::ranges::all_of(elements_along(dim.sizes(), dim.dependencies(), {}), &Number::truth)) continue;
    // Filling only the empty sequences can make all equally long, which ends a failure for another reason.
    Removal& removal = removals.emplace_back();
    const Number one = Number::of_int(dim.sizes().dtype(), 1);
    for (const bool lengthens_all : {false, true}) {
      const Tensor filled = tabulate(dim.sizes().type(), [&](const Point& at) {
        return lengthens_all ? dim.sizes()[at] + one : maximum(dim.sizes()[at], one);
      });
      Case program = with_literals(failing_case.program, index, {{dim.is_static() ? Dim(1) : Dim(filled)}});
      for (const Argument& option : target_options(step)) {
        if (name != placeholder)
          program.steps[definition_of(program, name)].set(option.parameter, option.term);
      }
      if (removal.empty() || removal.front().program != program)
        removal.emplace_back(program, name + " has no size 0");
    }
  }
  return removals;
}

Removals remove_ragged(const FailingCase& failing_case) {
  return make_static(failing_case, /*is_ragged=*/true);
}
Removals remove_dynamic(const FailingCase& failing_case) {
  return make_static(failing_case, /*is_ragged=*/false);
}

Removals remove_nested(const FailingCase& failing_case) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(failing_case)) {
    if (!is_nested(dim)) continue;
    const std::size_t sizes = definition_of(failing_case.program, step["size"].as<Name>().text);
    const Dims rows = nesting_order(dim.dependencies());
    Case program = failing_case.program;
    for (const Dim& inner : rows | std::views::drop(rows.front().is_ragged() ? 0 : 1))
      program.steps[sizes] = without_axis(program.steps[sizes], inner.name(), 0);
    removals.push_back({{program, fmt::format("the sizes of {} are over one static dim at most", name)}});
  }
  return removals;
}

Removals remove_batch_entry(const FailingCase& failing_case) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(failing_case)) {
    for (const Dim& rows : dim.dependencies()) {
      if (rows.largest() < 2 || rows.name() == placeholder) continue;
      Removal& removal = removals.emplace_back();
      for (const std::int64_t entry : {std::int64_t{0}, rows.largest() - 1})
        removal.emplace_back(without_index(failing_case.program, rows.name(), entry),
                             rows.name() + " has one entry less");
    }
  }
  return removals;
}

Removals remove_partial(const FailingCase& failing_case) {
  Removals removals;
  for (const Literal<Tensor>& x : literals<Tensor>(failing_case)) {
    const Dims lacking = with_their_rows(x.value.dims()) - x.value.dims();
    if (const auto program = lacking.empty() ? std::nullopt : widened(failing_case.program, x, lacking))
      removals.push_back({{*program, x.name + " has the dims that its sizes are over"}});
  }
  return removals;
}

Removals remove_broadcast(const FailingCase& failing_case) {
  const std::size_t failing = failing_case.failure.step;
  const Results& results = failing_case.results[failing];
  if (results.empty() || !std::holds_alternative<Tensor>(results.front())) return {};
  Removals removals;
  for (const Literal<Tensor>& x : literals<Tensor>(failing_case)) {
    if (!std::ranges::contains(failing_case.program.steps[failing].inputs(), x.name)) continue;
    const Dims lacking =
        (broadcast_dims(failing_case, failing) | with_their_rows(x.value.dims())) - x.value.dims();
    if (const auto program = lacking.empty() ? std::nullopt : widened(failing_case.program, x, lacking))
      removals.push_back(reorderings(*program, x.index));
  }
  return removals;
}

// Any order, since a case can be at odds with the target's habit without an `order=` of its own.
Removals remove_order(const FailingCase& failing_case) {
  Removals removals;
  for (const auto& [index, step, name, x] : literals<Tensor>(failing_case)) {
    if (x.dims().size() < 2) continue;
    for (CaseVariant& variant : reorderings(failing_case.program, index))
      removals.push_back({std::move(variant)});
  }
  return removals;
}

Removals remove_finite_padding(const FailingCase& failing_case) {
  return change_padding(failing_case, /*is_finite=*/true);
}

Removals remove_nonfinite_padding(const FailingCase& failing_case) {
  return change_padding(failing_case, /*is_finite=*/false);
}

Removals remove_nonfinite(const FailingCase& failing_case) {
  Removals removals;
  for (const auto& [index, step, name, x] : literals<Tensor>(failing_case)) {
    Case finite = failing_case.program;
    for_each_number(finite.steps[index],
                    [](Term& number) { number = is_nonfinite(number) ? Term{1} : number; });
    removals.push_back({{finite, name + " is finite"}});
  }
  return removals;
}

Removals remove_requires_grad(const FailingCase& failing_case) {
  // There is no gradient without it, which says nothing of the failure.
  if (std::ranges::contains(failing_case.program.steps, "gradient", &Step::op)) return {};
  return remove_option(failing_case, "requires_grad");
}

Removals remove_negative(const FailingCase& failing_case) {
  const std::size_t index = failing_case.failure.culprit.value_or(failing_case.failure.step);
  const Step& step = failing_case.program.steps[index];
  Removals removals;
  for (const Argument& argument : step.arguments) {
    if (!is_negative_form(step, argument)) continue;
    Removal& removal = removals.emplace_back();
    for (const std::int64_t natural : {0, 1, 2}) {
      removal.emplace_back(with_argument(failing_case.program, index, argument.parameter, {natural}),
                           argument.parameter + " is not negative");
    }
  }
  return removals;
}

Removals remove_drops(const FailingCase& failing_case) {
  const auto is_drop = [&](std::size_t index) { return failing_case.program.steps[index].op == "drop"; };
  return {{{without_steps(failing_case.program, is_drop), "nothing is dropped"}}};
}

// All at once, since operands must agree in dtype.
Removals remove_half(const FailingCase& failing_case) {
  Case program = failing_case.program;
  std::vector<std::string> names;
  for (Step& step : program.steps) {
    for (Argument& argument : step.arguments) {
      if (!names_half_dtype(step, argument)) continue;
      argument.term = {std::string(name_of(DType::float32))};
      if (step.op != "expect")
        names.push_back(step.op == "tensor" ? step.results.front() : argument.parameter);
    }
  }
  if (names.empty()) return {};
  return {
      {{program, fmt::format("{} {} float32", fmt::join(names, " and "), names.size() == 1 ? "is" : "are")}}};
}

Removals remove_option(const FailingCase& failing_case, std::string_view option) {
  return {{{without_arguments(failing_case.program, {&option, 1}), fmt::format("no {}= is given", option)}}};
}

}  // namespace dimfuzz
