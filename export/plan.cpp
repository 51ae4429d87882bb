#include "export/plan.hpp"

#include <algorithm>
#include <ranges>
#include <regex>

#include "check/autocast.hpp"
#include "check/expect.hpp"
#include "edit/edit.hpp"
#include "edit/modules.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

/// The keywords and common macros of both languages, and the names that the tests use themselves.
bool is_reserved(const std::string& name) {
  static const std::regex reserved(
      "align(as|of)|(and|not|or|xor)(_eq)?|as|asm|assert|async|auto|await|bit(and|or)|bool|break|case|catch|"
      "char\\w*|class|co_\\w+|compl|concept|const\\w*|continue|decltype|def|default|del|delete|do|double|"
      "\\w+_cast|elif|else|enum|errno|except|explicit|export|extern|false|finally|float|for|friend|from|"
      "global|goto|if|import|in|inline|int|is|lambda|linux|long|mutable|namespace|new|noexcept|nonlocal|"
      "nullptr|operator|pass|private|protected|public|raise|register|requires|return|short|(un)?signed|"
      "sizeof|static(_assert)?|std(in|out|err)?|struct|switch|template|this|thread_local|throw|true|try|"
      "type(def|id|name)|union|unix|using|virtual|void|volatile|wchar_t|while|with|yield|"
      "[A-Z]\\w+|__\\w*|any|at|before|dict|dt|gapped|gc|gradient|has_dims|holds|in_channels|load|relabelled|"
      "near|pytest|attention|functools|global_backend|in_own_process|os|subprocess|sys|_native|"
      "column_major|rf|rows|scan_with|set|shared_\\d+|snapshot|split_complex|testing|torch|zip|"
      "append_with|as_pairs|assigned|cond_with|counter_for|deep_copied|item_of|next_state|pickled|same_as|"
      "scan_while_with|stacked|while_with|aligned|weights_of|packed|packed_gradient|is_batch_of|bounded_dim|"
      "widened|stored|stored_snapshot|extents?|cells|dim_value|tf|np|jax|jnp|onnx\\w*|fed_placeholder|run_"
      "graph|"
      "raw_tensors_in|select_backend_tf|complex_parts|traced_step|on_jax|jax_array|variable|through_onnx|"
      "traced|recorded|rehearse|resized|compiled");
  return std::regex_match(name, reserved);
}

Case with_safe_names(Case program) {
  for (std::size_t index = 0; index < program.steps.size(); ++index) {
    for (const std::string& name : std::vector(program.steps[index].results)) {
      if (!is_reserved(name)) continue;
      // A library may go by a dim's name, which is its variable's by default.
      if (Step& step = program.steps[index]; step.op == "dim" && step["name"].is<None>())
        step.set("name", {name});
      program = renamed(program, {{name, fresh_name(program, "my_" + name)}});
    }
  }
  return program;
}

/// Names the discarded results, so that claims can speak of them. Returns their names.
Names name_results(Case& program) {
  Names given;
  for (Step& step : program.steps) {
    for (std::string& name : step.results) {
      if (name == placeholder) given.insert(name = fresh_name(program, "result"));
    }
  }
  return given;
}

Array storage_of(const Step& literal, const Tensor& value, const Scope& scope) {
  const Dims order = Call(literal, scope).dims(literal["order"].is<None>() ? "dims" : "order");
  const Term pad = Number::of_term(value.dtype(), literal["pad"]).term();
  return array_of(order, [&](const Point& at) { return is_inside(order, at) ? value[at].term() : pad; });
}

bool is_fatal(const Symptom& symptom) {
  return symptom.kind == FailureKind::crashed || symptom.kind == FailureKind::timeout;
}

class Planner {
 public:
  Planner(Case program, const Fared& fared)
      : program_(with_parameters(with_safe_names(std::move(program)))), fared_(fared) {
    discarded_ = name_results(program_);
    for (const Step& step : program_.steps) {
      if (step.op == "expect") expected_.insert(step["x"].as<Name>().text);
    }
  }

  std::vector<PlannedStep> run() && {
    for (const auto& [index, step] : std::views::enumerate(program_.steps)) {
      const auto is_missing = [&](const std::string& name) { return !claimant_.scope().contains(name); };
      if (step.op == "drop") {
        add_drop(step.inputs());
      } else if (fared_.skipped.contains(index) || std::ranges::any_of(step.inputs(), is_missing)) {
        continue;
      } else if (step.op == "expect") {
        add_if_unmet(index);
      } else if (is_to_be_refused(program_, index)) {
        add_refused(step);
      } else if (step.op != "expect_refusal") {
        add(index);
      }
    }
    return std::move(statements_);
  }

 private:
  void add_drop(const std::vector<std::string>& names) {
    Term::List held;
    for (const std::string& name : names) {
      if (claimant_.scope().contains(name)) held.push_back(named(name));
    }
    if (held.empty()) return;
    const Step drop{.op = "drop", .arguments{{"names", {held}}}};
    claimant_.advance(drop);
    statements_.push_back({.step = drop});
  }

  /// The claims on a step's results cover the other `expect` lines.
  void add_if_unmet(std::size_t index) {
    const Step& step = program_.steps[index];
    const bool fails = fared_.failure && fared_.failure->step == index;
    if (fails || check_expect(program_, index, claimant_.scope(), "the reference"))
      statements_.push_back({.step = step, .claims = claimant_.stated(step)});
  }

  void add_refused(const Step& step) { statements_.push_back({.step = step, .is_refused = true}); }

  Results advance(std::size_t index) {
    const Step& step = program_.steps[index];
    const std::optional<AutocastRun>& run = fared_.autocast;
    if (!run || !is_open_to_autocast(step, claimant_.scope(), run->dtype)) return claimant_.advance(step);
    const auto returned = run->returned.find(index);
    return claimant_.advance_under_autocast(
        step, run->dtype, returned == run->returned.end() ? std::nullopt : std::optional(returned->second));
  }

  void add(std::size_t index) {
    const Step& step = program_.steps[index];
    PlannedStep statement{.step = step, .fails = fared_.failure && fared_.failure->step == index};
    const std::optional<Symptom> symptom =
        statement.fails ? std::optional(fared_.failure->symptom) : std::nullopt;
    statement.is_fatal = symptom && is_fatal(*symptom);
    if (symptom && symptom->kind == FailureKind::input_changed) statement.watched = watchable(step);
    const Results results = advance(index);
    if (step.op == "tensor")
      statement.stored = storage_of(step, std::get<Tensor>(results.front()), claimant_.scope());

    const bool is_op = schema_of(step.op).is_op();
    const bool has_focus = fared_.failure || !expected_.empty();
    for (const auto& [name, value] : std::views::zip(step.results, results)) {
      statement.results.push_back(planned(value));
      if (statement.fails || expected_.contains(name) || (is_op && !has_focus)) {
        statement.claims.append_range(claimant_.full(name, value, symptom));
      } else if (is_op) {
        statement.claims.append_range(claimant_.brief(name, value));
      }
      if (statement.fails && !claimant_.tighten(statement.claims, name, value, *fared_.failure))
        statement.may_pass = true;
      if (!fared_.failure && fared_.was_imprecise && expected_.contains(name))
        claimant_.tighten(statement.claims, name, value,
                          {.symptom{.site = "values"}, .error{.is_rounding = true}});
    }
    // A tensor over a wrong dim would fail for a reason that is less plain.
    std::ranges::stable_partition(statement.claims,
                                  [](const Claim& claim) { return claim.about >= Claim::About::sizes; });
    statements_.push_back(std::move(statement));
    if (std::ranges::contains(program_.steps, "drop", &Step::op)) drop_discarded(step);
  }

  /// In a case that is about lifetimes, a result without a name dies at once.
  void drop_discarded(const Step& step) {
    std::vector<std::string> names = step.results;
    std::erase_if(names, [&](const std::string& name) { return !discarded_.contains(name); });
    add_drop(names);
  }

  [[nodiscard]] std::vector<std::string> watchable(const Step& step) const {
    std::vector<std::string> names = step.inputs();
    std::erase_if(names, [&](const std::string& name) {
      const Value& value = claimant_.scope().at(name);
      const auto* dim = std::get_if<Dim>(&value);
      return dim != nullptr ? dim->is_static() : std::holds_alternative<Handle>(value);
    });
    return names;
  }

  [[nodiscard]] PlannedResult planned(const Value& value) const {
    if (const auto* tensor = std::get_if<Tensor>(&value))
      return {Kind::tensor, claimant_.names_of(tensor->dims())};
    return {std::holds_alternative<Dim>(value) ? Kind::dim : std::get<Handle>(value).kind};
  }

  Case program_;
  const Fared& fared_;
  Names discarded_;
  Names expected_;
  Claimant claimant_;
  std::vector<PlannedStep> statements_;
};

}  // namespace

TestPlan plan_test(std::string name, std::vector<std::string> description, Case program, const Fared& fared) {
  std::vector<PlannedStep> statements = Planner(std::move(program), fared).run();
  const bool can_end_process = fared.was_fatal || (fared.failure && is_fatal(fared.failure->symptom));
  return {std::move(name), std::move(description), fared.setup, can_end_process, std::move(statements)};
}

}  // namespace dimfuzz
