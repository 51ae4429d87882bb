#include "lang/parse.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <map>
#include <ranges>

#include "lang/error.hpp"
#include "lang/model.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "lang/storage.hpp"
#include "lang/suggest.hpp"
#include "lang/syntax.hpp"

namespace dimfuzz {
namespace {

template <class Predicate>
bool is_list_of(const Term& term, Predicate fits) {
  return term.is<Term::List>() && std::ranges::all_of(term.as<Term::List>(), fits);
}

bool is_pair(const Term& term) { return term.is<Term::List>() && term.as<Term::List>().size() == 2; }

bool is_values(const Term& term, bool may_be_open) {
  return term.is_number() || (may_be_open && term == named(std::string(placeholder))) ||
         is_list_of(term, [&](const Term& item) { return is_values(item, may_be_open); });
}

bool is_named_values(const Term& term) {
  return is_pair(term) && term.as<Term::List>()[0].is<std::string>() &&
         is_values(term.as<Term::List>()[1], false);
}

/// Turns statements into steps, and keeps track of what each name stands for.
class Binder {
 public:
  explicit Binder(std::string file) : file_(std::move(file)) {}

  Step bind(const Statement& statement) {
    const OpSchema* schema = find_schema(statement.op.text);
    if (statement.op.text == "format") fail(statement.op.position, "format() must be the first statement");
    if (schema == nullptr) fail(statement.op.position, unknown_op(statement.op.text));

    Step step{.op = statement.op.text, .position = statement.op.position};
    bind_arguments(statement, *schema, step);
    bind_results(statement, step);
    if (step.op == "drop") {
      for (const std::string& name : step.inputs()) names_.at(name).dropped_on = step.position.line;
    }
    return step;
  }

 private:
  struct Binding {
    Definition definition;
    int bound_on;
    std::optional<int> dropped_on;
  };

  [[noreturn]] void fail(Position position, const std::string& cause) const {
    throw BadInput(file_, position, cause);
  }

  void bind_arguments(const Statement& statement, const OpSchema& schema, Step& step) const {
    bool after_keyword = false;
    for (const auto& [index, argument] : std::views::enumerate(statement.arguments)) {
      if (after_keyword && argument.keyword.empty()) {
        fail(argument.position, "a positional argument cannot follow a keyword argument");
      }
      after_keyword = !argument.keyword.empty();
      const Parameter& parameter = parameter_for(argument, index, schema);
      const std::string_view name = argument.keyword.empty() ? parameter.name : argument.keyword;
      check(argument, name, parameter, schema);
      Term* earlier = step.find(name);
      if (earlier == nullptr) {
        step.set(name, parameter.is_rest ? Term{Term::List{argument.term}} : argument.term);
      } else if (parameter.is_rest) {
        earlier->as<Term::List>().push_back(argument.term);
      } else {
        fail(argument.position, fmt::format("'{}' is given twice", name));
      }
    }
    for (const Parameter& parameter : schema.parameters) {
      if (!parameter.fallback && step.find(parameter.name) == nullptr) {
        fail(step.position, fmt::format("'{}' is missing: {}", parameter.name, print(schema)));
      }
    }
  }

  [[nodiscard]] const Parameter& parameter_for(const WrittenArgument& argument, std::size_t index,
                                               const OpSchema& schema) const {
    const auto& parameters = schema.parameters;
    if (argument.keyword.empty()) {
      if (index < schema.positional) return parameters[index];
      if (schema.positional > 0 && parameters[schema.positional - 1].is_rest) {
        return parameters[schema.positional - 1];
      }
      fail(argument.position, "too many positional arguments: " + print(schema));
    }
    const Parameter* found = schema.find(argument.keyword);
    if (found != nullptr && !found->is_rest && found != &any_storage_option()) return *found;
    const auto names = parameters | std::views::filter(std::not_fn(&Parameter::is_rest)) |
                       std::views::transform(&Parameter::name) | std::ranges::to<std::vector>();
    // A keyword close to one of the language's own is a slip, not a target's storage option.
    if (found == &any_storage_option() && suggestion(argument.keyword, names).empty()) return *found;
    fail(argument.position, fmt::format("{} has no argument '{}'{}", schema.name, argument.keyword,
                                        suggestion(argument.keyword, names)));
  }

  void check(const WrittenArgument& argument, std::string_view name, const Parameter& parameter,
             const OpSchema& schema) const {
    if (!parameter.takes(Form::values)) {
      for_each_term(argument.term, [&](const Term& term) {
        if (term.is<Name>()) check_usable(term.as<Name>().text, argument.position);
      });
    }
    if (argument.term.is<None>() && parameter.fallback == Term{}) return;
    const auto fits_argument = [&](Form form) { return fits(argument.term, form, parameter, schema); };
    if (std::ranges::none_of(parameter.forms, fits_argument)) {
      fail(argument.position,
           fmt::format("'{}' of {} must be {}", name, schema.name, describe_forms(parameter)));
    }
  }

  void check_usable(const std::string& name, Position position) const {
    if (name == single_step_name) return;
    const auto found = names_.find(name);
    if (found == names_.end()) {
      std::vector<std::string_view> known{"True", "False", "None", "nan", "inf"};
      known.append_range(names_ | std::views::keys);
      fail(position, fmt::format("'{}' is not defined{}", name, suggestion(name, known)));
    }
    if (const auto line = found->second.dropped_on) {
      fail(position, fmt::format("'{}' was dropped on line {}", name, *line));
    }
  }

  [[nodiscard]] bool names_a(Kind kind, const Term& term) const {
    const auto found = term.is<Name>() ? names_.find(term.as<Name>().text) : names_.end();
    return found != names_.end() && found->second.definition.kind == kind;
  }

  /// Judges spelling alone. Whether the values make a valid call is for the reference to say.
  [[nodiscard]] bool fits(const Term& term, Form form, const Parameter& parameter,
                          const OpSchema& schema) const {
    const auto is_dim = [&](const Term& item) { return names_a(Kind::dim, item); };
    const auto is_tensor = [&](const Term& item) { return names_a(Kind::tensor, item); };
    const auto is_amount = [&](const Term& item) {
      return item.is<std::int64_t>() || is_dim(item) || is_tensor(item);
    };
    switch (form) {
      case Form::tensor:
      case Form::scalar_tensor:
      case Form::batched_tensor:
      case Form::mask:
        return is_tensor(term);
      case Form::tensors:
        return is_list_of(term, is_tensor);
      case Form::number:
        return term.is_number();
      case Form::natural:
      case Form::positive:
      case Form::negative:
        return term.is<std::int64_t>();
      case Form::ints:
        return is_list_of(term, [](const Term& item) { return item.is<std::int64_t>() || item.is<None>(); });
      case Form::fraction:
      case Form::real:
        return term.is<std::int64_t>() || term.is<double>();
      case Form::dim:
      case Form::axis:
        return is_dim(term);
      case Form::dims:
      case Form::axes:
        return is_list_of(term, is_dim);
      case Form::single_step:
        return term == named(std::string(single_step_name));
      case Form::flag:
        return term.is<bool>();
      case Form::dtype: {
        const auto dtype = term.is<std::string>() ? dtype_named(term.as<std::string>()) : std::nullopt;
        return dtype && contains(parameter.dtypes, *dtype);
      }
      case Form::choice:
        return term.is<std::string>() && std::ranges::contains(parameter.choices, term.as<std::string>());
      case Form::text:
        return term.is<std::string>();
      case Form::amounts:
        return is_list_of(term,
                          [&](const Term& pair) { return is_pair(pair) && is_list_of(pair, is_amount); });
      case Form::tensor_and_dim:
        return is_pair(term) && is_tensor(term.as<Term::List>()[0]) && is_dim(term.as<Term::List>()[1]);
      case Form::values:
        return is_values(term, schema.name == "expect");
      case Form::none:
        return term.is<None>();
      case Form::structure:
        return term.is<None>() || is_dim(term) || is_tensor(term) || names_a(Kind::none, term) ||
               is_list_of(term, [&](const Term& item) { return fits(item, form, parameter, schema); });
      case Form::module:
        return names_a(Kind::module, term);
      case Form::state:
        return names_a(Kind::state, term);
      case Form::dim_map:
        return names_a(Kind::dim_map, term);
      case Form::sequences:
        return names_a(Kind::sequences, term);
      case Form::parameters:
        return is_list_of(term, is_named_values);
      case Form::any_name:
        return term.is<Name>() && names_.contains(term.as<Name>().text);
    }
    std::unreachable();
  }

  void bind_results(const Statement& statement, Step& step) {
    for (const auto& name : statement.results) step.results.push_back(name.text);
    const std::vector<Kind> kinds =
        result_kinds(step, [&](const std::string& name) { return names_.at(name).definition; });
    if (statement.results.empty()) {
      step.results.assign(kinds.size(), std::string(placeholder));
      return;
    }
    if (statement.results.size() != kinds.size()) {
      fail(statement.results.front().position,
           fmt::format("{} returns {} value{} here, not {}", step.op, kinds.size(),
                       kinds.size() == 1 ? "" : "s", statement.results.size()));
    }
    for (const auto& [name, kind] : std::views::zip(statement.results, kinds)) {
      if (name.text == placeholder) continue;
      if (is_constant(name.text) || name.text == single_step_name) {
        fail(name.position, fmt::format("'{}' is reserved", name.text));
      }
      const auto [entry, is_new] =
          names_.try_emplace(name.text, Definition{kind, step.op}, name.position.line);
      if (!is_new) {
        fail(name.position,
             fmt::format("'{}' is already bound on line {}", name.text, entry->second.bound_on));
      }
    }
  }

  std::string file_;
  std::map<std::string, Binding> names_;
};

void check_format(const Statement& statement, const std::string& file) {
  const auto& arguments = statement.arguments;
  if (!statement.results.empty() || arguments.size() != 1 || !arguments[0].term.is<std::int64_t>() ||
      arguments[0].term.as<std::int64_t>() < 1) {
    throw BadInput(file, statement.op.position, "format takes one version number, as in format(1)");
  }
  if (const auto version = arguments[0].term.as<std::int64_t>(); version > case_format) {
    throw BadInput(file, arguments[0].position,
                   fmt::format("format {} is newer than this dimfuzz, which reads format {}: upgrade dimfuzz",
                               version, case_format));
  }
}

}  // namespace

Case parse(std::string_view text, const std::string& file) {
  StatementReader reader(text, file);
  std::optional<Statement> statement = reader.next();
  if (statement && statement->op.text == "format") {
    check_format(*statement, file);
    statement = reader.next();
  }
  if (!statement) throw BadInput(file, {1, 1}, "the case has no statements");

  Case program;
  for (Binder binder(file); statement; statement = reader.next()) {
    if (program.steps.size() == max_steps)
      throw BadInput(file, statement->op.position,
                     fmt::format("the case is above the limit of {} statements", max_steps));
    program.steps.push_back(binder.bind(*statement));
  }
  const auto foreign = std::ranges::find_if_not(program.steps, may_stand_beside_models);
  if (is_model_case(program) && foreign != program.steps.end())
    throw BadInput(file, foreign->position,
                   fmt::format("a case that calls a model cannot use {}", foreign->op));
  for (auto step = program.steps.begin(); step != program.steps.end(); ++step) {
    if (step->op == "expect_refusal" && (step + 1 == program.steps.end() || step[1].results.empty())) {
      throw BadInput(file, step->position, "expect_refusal() needs an op, dim or tensor after it");
    }
  }
  return program;
}

Case parse_file(const std::filesystem::path& file) {
  std::ifstream stream(file, std::ios::binary);
  if (!stream) throw BadInput(fmt::format("{}: {}", file.string(), std::generic_category().message(errno)));
  // A pipe has no size to ask for, and may have no end.
  constexpr std::size_t most = max_case_mib << 20;
  const std::string text(std::from_range,
                         std::ranges::subrange(std::istreambuf_iterator(stream), std::default_sentinel) |
                             std::views::take(most + 1));
  if (text.size() > most)
    throw BadInput(fmt::format("{}: the file is above the limit of {} MiB", file.string(), max_case_mib));
  return parse(text, file.string());
}

}  // namespace dimfuzz
