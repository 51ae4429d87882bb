#include "harness/removals.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "harness/edit.hpp"
#include "lang/print.hpp"
#include "lang/signature.hpp"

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
std::vector<Literal<Kind>> literals(const Specimen& specimen) {
  std::vector<Literal<Kind>> found;
  for (const auto& [index, step] : std::views::enumerate(specimen.program.steps)) {
    if (!is_literal(step) || specimen.results[index].size() != 1) continue;
    if (const auto* value = std::get_if<Kind>(&specimen.results[index].front()))
      found.emplace_back(index, step, step.results.front(), *value);
  }
  return found;
}

Case with_argument(Case program, std::size_t index, std::string_view parameter, Term term) {
  program.steps[index].set(parameter, std::move(term));
  return program;
}

bool is_negative_form(const Step& step, const Argument& argument) {
  return argument.term.is<std::int64_t>() && argument.term.as<std::int64_t>() < 0 &&
         signature_of(step.op)[argument.parameter].takes(Form::negative);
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

Removals make_static(const Specimen& specimen, bool is_ragged) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(specimen)) {
    if (dim.is_static() || dim.is_ragged() != is_ragged) continue;
    removals.push_back(
        {{with_argument(specimen.program, index, "size", {dim.largest()}), name + " is static"}});
  }
  return removals;
}

Removals change_padding(const Specimen& specimen, bool is_finite) {
  Removals removals;
  for (const auto& [index, step, name, x] : literals<Tensor>(specimen)) {
    if (std::ranges::none_of(x.dims(), &Dim::is_ragged) || is_nonfinite(step["pad"]) == is_finite) continue;
    for (const std::int64_t junk : {0, 1, 9, -9}) {
      const Term pad = Number::of_int(x.dtype(), junk).term();
      removals.push_back({{with_argument(specimen.program, index, "pad", pad),
                           fmt::format("{} is padded with {}", name, print(pad))}});
    }
  }
  return removals;
}

}  // namespace

bool is_nonfinite(const Term& term) { return term.is<double>() && !std::isfinite(term.as<double>()); }

bool has_empty_sequence(const Dim& dim) {
  if (dim.is_open()) return false;
  if (dim.largest() == 0 || !dim.is_ragged()) return dim.largest() == 0;
  bool has_one = false;
  for_each_point(dim.dependencies(), {}, [&](const Point& at) { has_one |= !dim.sizes()[at].truth(); });
  return has_one;
}

bool is_nested(const Dim& dim) {
  return dim.dependencies().size() > 1 || std::ranges::any_of(dim.dependencies(), &Dim::is_ragged);
}

bool has_negative_form(const Step& step) {
  return std::ranges::any_of(step.arguments, std::bind_front(is_negative_form, std::cref(step)));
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

Removals remove_empty(const Specimen& specimen) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(specimen)) {
    if (std::ranges::all_of(elements_along(dim.sizes(), dim.dependencies(), {}), &Number::truth)) continue;
    // Filling only the empty sequences can make all equally long, which ends a failure for another reason.
    Removal& removal = removals.emplace_back();
    const Number one = Number::of_int(dim.sizes().dtype(), 1);
    for (const bool lengthens_all : {false, true}) {
      const Tensor filled = tabulate(dim.sizes().type(), [&](const Point& at) {
        return lengthens_all ? dim.sizes()[at] + one : maximum(dim.sizes()[at], one);
      });
      Case program = with_literals(specimen.program, index, {{dim.is_static() ? Dim(1) : Dim(filled)}});
      if (const Term* jagged = step.find("jagged"); jagged != nullptr && name != placeholder)
        program.steps[definition_of(program, name)].set("jagged", *jagged);
      if (removal.empty() || removal.front().program != program)
        removal.emplace_back(program, name + " has no size 0");
    }
  }
  return removals;
}

Removals remove_ragged(const Specimen& specimen) { return make_static(specimen, /*is_ragged=*/true); }
Removals remove_dynamic(const Specimen& specimen) { return make_static(specimen, /*is_ragged=*/false); }

Removals remove_nested(const Specimen& specimen) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(specimen)) {
    if (!is_nested(dim)) continue;
    const std::size_t sizes = definition_of(specimen.program, step["size"].as<Name>().text);
    const Dims rows = nesting_order(dim.dependencies());
    Case program = specimen.program;
    for (const Dim& inner : rows | std::views::drop(rows.front().is_ragged() ? 0 : 1))
      program.steps[sizes] = without_axis(program.steps[sizes], inner.name(), 0);
    removals.push_back({{program, fmt::format("the sizes of {} are over one static dim at most", name)}});
  }
  return removals;
}

Removals remove_batch_entry(const Specimen& specimen) {
  Removals removals;
  for (const auto& [index, step, name, dim] : literals<Dim>(specimen)) {
    for (const Dim& rows : dim.dependencies()) {
      if (rows.largest() < 2 || rows.name() == placeholder) continue;
      Removal& removal = removals.emplace_back();
      for (const std::int64_t entry : {std::int64_t{0}, rows.largest() - 1})
        removal.emplace_back(without_index(specimen.program, rows.name(), entry),
                             rows.name() + " has one entry less");
    }
  }
  return removals;
}

Removals remove_partial(const Specimen& specimen) {
  Removals removals;
  for (const Literal<Tensor>& x : literals<Tensor>(specimen)) {
    const Dims lacking = with_their_rows(x.value.dims()) - x.value.dims();
    if (const auto program = lacking.empty() ? std::nullopt : widened(specimen.program, x, lacking))
      removals.push_back({{*program, x.name + " has the dims that its sizes are over"}});
  }
  return removals;
}

Removals remove_broadcast(const Specimen& specimen) {
  const std::size_t failing = specimen.failure.step;
  const Results& results = specimen.results[failing];
  if (results.empty() || !std::holds_alternative<Tensor>(results.front())) return {};
  Removals removals;
  for (const Literal<Tensor>& x : literals<Tensor>(specimen)) {
    if (!std::ranges::contains(specimen.program.steps[failing].inputs(), x.name)) continue;
    const Dims lacking =
        (broadcast_dims(specimen, failing) | with_their_rows(x.value.dims())) - x.value.dims();
    if (const auto program = lacking.empty() ? std::nullopt : widened(specimen.program, x, lacking))
      removals.push_back(reorderings(*program, x.index));
  }
  return removals;
}

// Any order, since a case can be at odds with the target's habit without an `order=` of its own.
Removals remove_order(const Specimen& specimen) {
  Removals removals;
  for (const auto& [index, step, name, x] : literals<Tensor>(specimen)) {
    if (x.dims().size() < 2) continue;
    for (CaseVariant& variant : reorderings(specimen.program, index))
      removals.push_back({std::move(variant)});
  }
  return removals;
}

Removals remove_finite_padding(const Specimen& specimen) {
  return change_padding(specimen, /*is_finite=*/true);
}

Removals remove_nonfinite_padding(const Specimen& specimen) {
  return change_padding(specimen, /*is_finite=*/false);
}

Removals remove_nonfinite(const Specimen& specimen) {
  Removals removals;
  for (const auto& [index, step, name, x] : literals<Tensor>(specimen)) {
    Case finite = specimen.program;
    for_each_number(finite.steps[index],
                    [](Term& number) { number = is_nonfinite(number) ? Term{1} : number; });
    removals.push_back({{finite, name + " is finite"}});
  }
  return removals;
}

Removals remove_requires_grad(const Specimen& specimen) {
  // There is no gradient without it, which says nothing of the failure.
  if (std::ranges::contains(specimen.program.steps, "gradient", &Step::op)) return {};
  return remove_option(specimen, "requires_grad");
}

Removals remove_negative(const Specimen& specimen) {
  const std::size_t index = specimen.failure.culprit.value_or(specimen.failure.step);
  const Step& step = specimen.program.steps[index];
  Removals removals;
  for (const Argument& argument : step.arguments) {
    if (!is_negative_form(step, argument)) continue;
    Removal& removal = removals.emplace_back();
    for (const std::int64_t natural : {0, 1, 2}) {
      removal.emplace_back(with_argument(specimen.program, index, argument.parameter, {natural}),
                           argument.parameter + " is not negative");
    }
  }
  return removals;
}

Removals remove_drops(const Specimen& specimen) {
  const auto is_drop = [&](std::size_t index) { return specimen.program.steps[index].op == "drop"; };
  return {{{without_steps(specimen.program, is_drop), "nothing is dropped"}}};
}

Removals remove_option(const Specimen& specimen, std::string_view option) {
  return {{{without_arguments(specimen.program, {&option, 1}), fmt::format("no {}= is given", option)}}};
}

}  // namespace dimfuzz
