#include "edit/edit.hpp"

#include <algorithm>
#include <ranges>

#include "lang/schema.hpp"
#include "reference/values.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

std::optional<std::size_t> axis_of(const Step& step, const std::string& dim) {
  if (step.op != "tensor") return std::nullopt;
  const auto& dims = step["dims"].as<Term::List>();
  const auto found = std::ranges::find(dims, named(dim));
  return found == dims.end() ? std::nullopt : std::optional(found - dims.begin());
}

void for_each_list(Term& values, std::size_t depth, const std::function<void(Term&)>& visit) {
  if (!values.is<Term::List>()) return;
  if (depth == 0) return visit(values);
  for (Term& item : values.as<Term::List>()) for_each_list(item, depth - 1, visit);
}

void erase_from_lists(Term& term, const Term& item) {
  for_each_term(term, [&](Term& inner) {
    if (inner.is<Term::List>()) std::erase(inner.as<Term::List>(), item);
  });
}

Step dim_statement(const std::string& name, Term size) {
  return {{name}, "dim", {{"size", std::move(size)}}};
}

}  // namespace

bool is_literal(const Step& step) { return step.op == "dim" || step.op == "tensor"; }

bool is_to_be_refused(const Case& program, std::size_t index) {
  return index > 0 && program.steps[index - 1].op == "expect_refusal";
}

bool is_negative_form(const Step& step, const Argument& argument) {
  return argument.term.is<std::int64_t>() && argument.term.as<std::int64_t>() < 0 &&
         schema_of(step.op)[argument.parameter].takes(Form::negative);
}

bool has_negative_form(const Step& step) {
  return std::ranges::any_of(step.arguments, std::bind_front(is_negative_form, std::cref(step)));
}

std::size_t definition_of(const Case& program, const std::string& name) {
  const auto binds = [&](const Step& step) { return std::ranges::contains(step.results, name); };
  return std::ranges::find_if(program.steps, binds) - program.steps.begin();
}

std::string fresh_name(const Case& program, const std::string& stem) {
  std::string name = stem;
  for (int number = 1; definition_of(program, name) < program.steps.size(); ++number) {
    name = stem + std::to_string(number);
  }
  return name;
}

Step literal(const std::string& name, const Tensor& value) {
  const Type& type = value.type();
  const Dims order = nesting_order(type.dims);
  Step step{{name}, "tensor"};
  step.set("dims", names_of(order));
  step.set("dtype", {std::string(name_of(type.dtype))});
  step.set("values", nest(order, [&](const Point& at) {
             const Number element = value[at];
             return (element.specified() ? element : Number::of_int(type.dtype, 0)).term();
           }));
  if (type.sparse_dim) step.set("sparse_dim", named(type.sparse_dim->name()));
  if (type.feature_dim) step.set("feature_dim", named(type.feature_dim->name()));
  return step;
}

Step renamed(Step step, const Renaming& renaming) {
  const auto rename = [&](std::string& name) {
    if (const auto found = renaming.find(name); found != renaming.end()) name = found->second;
  };
  std::ranges::for_each(step.results, rename);
  for (Argument& argument : step.arguments) {
    for_each_term(argument.term, [&](Term& term) {
      if (term.is<Name>()) rename(term.as<Name>().text);
    });
  }
  return step;
}

Case renamed(Case program, const Renaming& renaming) {
  for (Step& step : program.steps) step = renamed(std::move(step), renaming);
  return program;
}

Case with_plain_names(const Case& program) {
  const auto role = [&](const Step& step, const std::string& name, Kind kind) {
    if (kind != Kind::tensor)
      return std::array{"", "d", "none", "m", "state", "dim_map", "x"}[std::to_underlying(kind)];
    if (step.op != "tensor") return "y";
    const auto is_sized_by_it = [&](const Step& other) {
      return other.op == "dim" && other["size"] == named(name);
    };
    if (std::ranges::any_of(program.steps, is_sized_by_it)) return "sizes";
    return step["dtype"] == Term{"bool"} ? "mask" : "x";
  };
  Renaming renaming;
  std::map<std::string, int> counts;
  std::map<std::string, Definition> definitions;
  const auto definition = [&](const std::string& name) { return definitions.at(name); };
  for (const Step& step : program.steps) {
    for (const auto& [name, kind] : std::views::zip(step.results, result_kinds(step, definition))) {
      definitions[name] = {kind, step.op};
      const std::string stem = role(step, name, kind);
      if (name != placeholder) renaming[name] = stem + std::to_string(++counts[stem]);
    }
  }
  return renamed(program, renaming);
}

Case joined(std::span<const Case> programs) {
  Case whole;
  for (const auto& [number, program] : std::views::enumerate(programs)) {
    Renaming renaming;
    Term::List alive;
    for (const Step& step : program.steps) {
      for (const std::string& name : step.results) {
        if (name != placeholder) alive.push_back(named(renaming[name] = fmt::format("c{}_{}", number, name)));
      }
      whole.steps.push_back(renamed(step, renaming));
      if (step.op != "drop") continue;
      for (const Term& name : whole.steps.back()["names"].items()) std::erase(alive, name);
    }
    if (&program == &programs.back()) break;
    if (!alive.empty()) whole.steps.push_back({{}, "drop", {{"names", {alive}}}});
    whole.steps.push_back({.op = "collect"});
  }
  return whole;
}

Case without_arguments(Case program, std::span<const std::string_view> parameters) {
  for (Step& step : program.steps | std::views::filter(is_literal)) {
    for (const std::string_view parameter : parameters) step.erase(parameter);
  }
  return program;
}

Case without_steps(const Case& program, const std::function<bool(std::size_t)>& is_removed) {
  Case rest;
  Names gone;
  const auto is_gone = [&](const std::string& name) { return gone.contains(name); };
  rest.steps.reserve(program.steps.size());
  for (const auto& [index, step] : std::views::enumerate(program.steps)) {
    if (step.op == "drop" && !is_removed(index)) {
      Term::List names = step["names"].items();
      std::erase_if(names, [&](const Term& name) { return is_gone(name.as<Name>().text); });
      if (!names.empty()) rest.steps.emplace_back(step).set("names", {std::move(names)});
      continue;
    }
    if (!is_removed(index) && (gone.empty() || std::ranges::none_of(step.inputs(), is_gone))) {
      rest.steps.push_back(step);
      continue;
    }
    gone.insert(step.results.begin(), step.results.end());
    if (!rest.steps.empty() && rest.steps.back().op == "expect_refusal") rest.steps.pop_back();
  }
  return rest;
}

Case ancestry(const Case& program, std::size_t index) {
  std::vector<bool> is_needed(program.steps.size() + 1);  // the last is for names that no step binds
  is_needed[index] = true;
  if (is_to_be_refused(program, index)) is_needed[index - 1] = true;
  for (std::size_t later = index; later > 0; --later) {
    if (!is_needed[later]) continue;
    for (const std::string& name : program.steps[later].inputs())
      is_needed[definition_of(program, name)] = true;
  }
  Case needed;
  for (std::size_t earlier = 0; earlier <= index; ++earlier) {
    if (is_needed[earlier]) needed.steps.push_back(program.steps[earlier]);
  }
  return needed;
}

Names used_names(const Case& program) {
  Names used;
  for (const Step& step : program.steps) {
    if (step.op == "drop") continue;
    for (std::string& name : step.inputs()) used.insert(std::move(name));
  }
  return used;
}

Case with_literals(Case program, std::size_t index, const std::vector<Held>& results) {
  const std::vector<std::string> names = program.steps[index].results;
  program.steps.erase(program.steps.begin() + index);
  const auto insert = [&](Step step) {
    program.steps.insert(program.steps.begin() + index++, std::move(step));
  };
  // Dims come first, each after those that it depends on.
  Dims dims;
  for (const Held& held : results) {
    if (const auto* dim = std::get_if<Dim>(&held.value)) dims = dims | Dims{*dim};
  }
  dims = nesting_order(dims);
  auto places = std::views::iota(0UZ, results.size()) | std::ranges::to<std::vector>();
  std::ranges::stable_sort(places, {}, [&](std::size_t place) {
    const auto* dim = std::get_if<Dim>(&results[place].value);
    return dim != nullptr ? std::ranges::find(dims, *dim) : dims.end();
  });
  for (const std::size_t place : places) {
    const std::string& name = names[place];
    const Held& held = results[place];
    if (name == placeholder || std::holds_alternative<Handle>(held.value)) continue;
    if (const auto* tensor = std::get_if<Tensor>(&held.value)) {
      Step step = literal(name, *tensor);
      if (!held.order.empty() && names_of(held.order) != step["dims"])
        step.set("order", names_of(held.order));
      if (held.pad != Term{0}) step.set("pad", held.pad);
      insert(std::move(step));
    } else if (const Dim& dim = std::get<Dim>(held.value); dim.is_static()) {
      insert(dim_statement(name, {dim.largest()}));
    } else {
      const std::string sizes = fresh_name(program, "sizes");
      insert(literal(sizes, dim.sizes()));
      insert(dim_statement(name, named(sizes)));
    }
  }
  return program;
}

Step without_axis(Step literal, const std::string& dim, std::int64_t index) {
  const std::optional<std::size_t> axis = axis_of(literal, dim);
  if (!axis) return literal;
  for_each_list(*literal.find("values"), *axis, [&](Term& list) {
    const Term::List items = list.items();
    list = index < std::ssize(items) ? items[index] : Term{};
  });
  erase_from_lists(*literal.find("dims"), named(dim));
  if (Term* order = literal.find("order")) erase_from_lists(*order, named(dim));
  if (literal["feature_dim"] == named(dim)) literal.erase("feature_dim");
  return literal;
}

Case without_dim(Case program, const std::string& dim, std::int64_t index) {
  for (Step& step : program.steps) {
    if (step.op == "tensor") {
      step = without_axis(std::move(step), dim, index);
      if (step["sparse_dim"] == named(dim)) step.erase("sparse_dim");
    } else if (step.op != "drop") {
      for (Argument& argument : step.arguments) erase_from_lists(argument.term, named(dim));
    }
  }
  return program;
}

Case without_index(Case program, const std::string& dim, std::int64_t index) {
  for (Step& step : program.steps) {
    const std::optional<std::size_t> axis = axis_of(step, dim);
    if (!axis) continue;
    for_each_list(*step.find("values"), *axis, [&](Term& list) {
      auto& items = list.as<Term::List>();
      if (index < std::ssize(items)) items.erase(items.begin() + index);
    });
  }
  const auto shorten = [&](Term& size) {
    if (size.is<std::int64_t>() && size.as<std::int64_t>() > index) --size.as<std::int64_t>();
  };
  Step& definition = program.steps[definition_of(program, dim)];
  if (definition.op != "dim") return program;
  Term& size = *definition.find("size");
  shorten(size);
  if (size.is<Name>()) for_each_number(program.steps[definition_of(program, size.as<Name>().text)], shorten);
  return program;
}

void for_each_number(Step& literal, const std::function<void(Term&)>& change) {
  if (literal.op != "tensor") return;
  for_each_term(*literal.find("values"), [&](Term& term) {
    if (term.is_number()) change(term);
  });
}

}  // namespace dimfuzz
