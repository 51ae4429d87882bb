#include "harness/needs.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <ranges>

#include "harness/edit.hpp"
#include "lang/print.hpp"
#include "lang/signature.hpp"

namespace dimfuzz {
namespace {

using namespace reference;

constexpr std::size_t max_orders = 24;

bool is_nonfinite(const Term& term) { return term.is<double>() && !std::isfinite(term.as<double>()); }

/// Options of literals that are needs under their own names.
constexpr std::array<std::string_view, 8> plain_options{
    "strides", "jagged", "max_seqlen", "leading_ones", "sparse_dim", "feature_dim", "name", "kind"};

/// Nothing for an argument that cannot be left out.
std::optional<std::string> need_of(const Step& step, const Argument& argument) {
  const Parameter& parameter = signature_of(step.op)[argument.parameter];
  if (!parameter.fallback) return std::nullopt;
  if (argument.term.is<std::string>()) return argument.parameter + "=" + argument.term.as<std::string>();
  return parameter.takes(Form::flag) ? argument.parameter + "=" + print(argument.term) : argument.parameter;
}

bool is_negative_form(const Step& step, const Argument& argument) {
  return argument.term.is<std::int64_t>() && argument.term.as<std::int64_t>() < 0 &&
         signature_of(step.op)[argument.parameter].takes(Form::negative);
}

bool has_term(const Term& whole, const std::function<bool(const Term&)>& is_wanted) {
  bool found = false;
  for_each_term(whole, [&](const Term& term) { found |= is_wanted(term); });
  return found;
}

/// How a case fares with one feature flipped, from the least telling to the most.
enum class Flip { untestable, fails_alike, fails_otherwise, passes };

class Explainer {
 public:
  Explainer(Trials& trials, const Specimen& specimen) : trials_(trials), specimen_(specimen) {}

  std::vector<Need> run() && {
    for (const auto& [index, step] : std::views::enumerate(program().steps)) {
      if (specimen_.results[index].size() != 1) continue;
      if (step.op == "dim") flip_sizes(index, std::get<Dim>(specimen_.results[index].front()));
      if (step.op != "tensor") continue;
      flip_order(index);
      flip_broadcast(index, std::get<Tensor>(specimen_.results[index].front()));
      flip_padding(index, std::get<Tensor>(specimen_.results[index].front()));
      flip_nonfinite_values(index);
    }
    for (const std::string_view option : plain_options) {
      flip(option, without_arguments(program(), {&option, 1}), fmt::format("no {}= is given", option));
    }
    flip("dead-dim", without_steps(program(), [&](std::size_t i) { return program().steps[i].op == "drop"; }),
         "nothing is dropped");
    if (program().steps[specimen_.failure.step].op != "gradient") flip_arguments(specimen_.failure.step);
    flip_negatives(specimen_.failure.culprit.value_or(specimen_.failure.step));
    if (const auto culprit = specimen_.failure.culprit) flip_arguments(*culprit);

    std::vector<Need> needs;
    needs.reserve(needs_.size());
    for (const auto& [name, found] : needs_) needs.emplace_back(name, found.second);
    return needs;
  }

 private:
  [[nodiscard]] const Case& program() const { return specimen_.program; }
  [[nodiscard]] const std::string& name(std::size_t index) const { return program().steps[index].results[0]; }

  [[nodiscard]] Case with(std::size_t index, std::string_view parameter, Term term) const {
    Case changed = program();
    changed.steps[index].set(parameter, std::move(term));
    return changed;
  }

  Flip outcome_of(const Case& flipped) {
    const std::optional<ValidCase> valid =
        flipped == program() || trials_.is_spent() ? std::nullopt : refit(flipped);
    if (!valid) return Flip::untestable;
    const Verdict verdict = trials_.verdict(valid->program);
    if (verdict.find(specimen_.failure.symptom) != nullptr) return Flip::fails_alike;
    if (!verdict.failures.empty() || !verdict.refusals.empty()) return Flip::fails_otherwise;
    return verdict.tally.skipped.empty() ? Flip::passes : Flip::untestable;
  }

  /// Keeps the best evidence that the failure goes without the feature.
  void record(std::string_view need, Flip outcome, const std::string& when) {
    if (outcome < Flip::fails_otherwise) return;
    auto& [best, evidence] = needs_[std::string(need)];
    if (outcome <= best) return;
    best = outcome;
    evidence = (outcome == Flip::passes ? "passes when " : "fails in another way when ") + when;
  }

  void flip(std::string_view need, const Case& flipped, const std::string& when) {
    const auto known = needs_.find(need);
    if (known == needs_.end() || known->second.first != Flip::passes) record(need, outcome_of(flipped), when);
  }

  /// The case with a literal stored in each order, and the words for that.
  [[nodiscard]] std::vector<std::pair<Case, std::string>> reorderings(const Case& base,
                                                                      std::size_t index) const {
    const Term::List dims = base.steps[index]["dims"].items();
    std::vector<std::pair<Case, std::string>> cases;
    auto axes = std::views::iota(0UZ, dims.size()) | std::ranges::to<std::vector>();
    do {
      Term::List order;
      for (const std::size_t axis : axes) order.push_back(dims[axis]);
      cases.emplace_back(base, fmt::format("{} is stored as {}", name(index), print({order})));
      cases.back().first.steps[index].set("order", {order});
    } while (cases.size() < max_orders && std::ranges::next_permutation(axes).found);
    return cases;
  }

  /// Any order, since a case can be at odds with the target's habit without an `order=` of its own.
  void flip_order(std::size_t index) {
    if (program().steps[index]["dims"].items().size() < 2) return;
    for (const auto& [flipped, words] : reorderings(program(), index)) flip("order", flipped, words);
  }

  /// Gives an operand the dims that it lacks. A target that adds them itself picks an order, so the failure
  /// needs the broadcast only if it goes with every order.
  void flip_broadcast(std::size_t index, const Tensor& value) {
    const Results& results = specimen_.results[specimen_.failure.step];
    const Tensor* result = results.empty() ? nullptr : std::get_if<Tensor>(&results.front());
    const std::vector<std::string> inputs = program().steps[specimen_.failure.step].inputs();
    if (result == nullptr || !std::ranges::contains(inputs, name(index))) return;
    Dims wide = value.dims();
    for (const std::string& input : inputs) {
      const std::size_t definition = definition_of(program(), input);
      const auto* operand = std::get_if<Tensor>(&specimen_.results[definition].front());
      if (operand != nullptr) wide = wide | (operand->dims() & result->dims());
    }
    for (const Dim& dim : value.dims()) wide = wide | dim.dependencies();
    if (wide == value.dims()) return;

    const Tensor widened =
        tabulate(value.type().with(wide - value.dims()), [&](const Point& at) { return value[at]; });
    const Case base = with_literals(program(), index, {{widened, {}, program().steps[index]["pad"]}});
    std::map<Flip, std::string> outcomes;
    for (const auto& [flipped, words] : reorderings(base, index))
      outcomes.emplace(outcome_of(flipped), words);
    const auto& [best, when] = *outcomes.rbegin();
    record(outcomes.contains(Flip::fails_alike) ? "order" : "broadcast", best, when);
  }

  void flip_padding(std::size_t index, const Tensor& value) {
    if (std::ranges::none_of(value.dims(), &Dim::is_ragged)) return;
    const char* need = is_nonfinite(program().steps[index]["pad"]) ? "nonfinite-padding" : "padding";
    for (const std::int64_t junk : {0, 1, 9, -9}) {
      const Term pad = Number::of_int(value.dtype(), junk).term();
      flip(need, with(index, "pad", pad), fmt::format("{} is padded with {}", name(index), print(pad)));
    }
  }

  void flip_nonfinite_values(std::size_t index) {
    Case finite = program();
    for_each_number(finite.steps[index],
                    [](Term& number) { number = is_nonfinite(number) ? Term{1} : number; });
    flip("nonfinite", finite, name(index) + " is finite");
  }

  void flip_sizes(std::size_t index, const Dim& dim) {
    const std::vector<Number> sizes = elements_along(dim.sizes(), dim.dependencies(), {});
    if (!std::ranges::all_of(sizes, &Number::truth)) {
      const Tensor filled = tabulate(dim.sizes().type(), [&](const Point& at) {
        return maximum(dim.sizes()[at], Number::of_int(dim.sizes().dtype(), 1));
      });
      Case flipped = with_literals(program(), index, {{dim.is_static() ? Dim(1) : Dim(filled)}});
      if (const Term* jagged = program().steps[index].find("jagged");
          jagged != nullptr && name(index) != placeholder)
        flipped.steps[definition_of(flipped, name(index))].set("jagged", *jagged);
      flip("empty", flipped, name(index) + " has no size 0");
    }
    if (dim.is_static()) return;
    flip(dim.is_ragged() ? "ragged" : "dynamic", with(index, "size", {dim.largest()}),
         name(index) + " is static");
    for (const Dim& rows : dim.dependencies()) {
      if (rows.largest() < 2 || rows.name() == placeholder) continue;
      const Flip without_first = outcome_of(without_index(program(), rows.name(), 0));
      const Flip without_last = outcome_of(without_index(program(), rows.name(), rows.largest() - 1));
      record("batched", std::min(without_first, without_last), rows.name() + " has one entry less");
    }
  }

  void flip_arguments(std::size_t index) {
    const Step& step = program().steps[index];
    if (is_literal(step)) return;
    for (const Argument& argument : step.arguments) {
      const std::optional<std::string> need = need_of(step, argument);
      if (!need) continue;
      Case without = program();
      without.steps[index].erase(argument.parameter);
      flip(*need, without, "it is left out");
    }
  }

  /// A negative int has a meaning of its own, and so code of its own.
  void flip_negatives(std::size_t index) {
    for (const Argument& argument : program().steps[index].arguments) {
      if (!is_negative_form(program().steps[index], argument)) continue;
      Flip worst = Flip::untestable;
      for (const std::int64_t natural : {0, 1, 2}) {
        const Flip outcome = outcome_of(with(index, argument.parameter, {natural}));
        if (outcome != Flip::untestable && (worst == Flip::untestable || outcome < worst)) worst = outcome;
      }
      record(negative_need, worst, argument.parameter + " is not negative");
    }
  }

  Trials& trials_;
  const Specimen& specimen_;
  std::map<std::string, std::pair<Flip, std::string>, std::less<>> needs_;
};

}  // namespace

std::vector<Need> find_needs(Trials& trials, const Specimen& specimen) {
  return Explainer(trials, specimen).run();
}

bool has_negative_form(const Step& step) {
  return std::ranges::any_of(step.arguments, std::bind_front(is_negative_form, std::cref(step)));
}

std::set<std::string> possible_needs(const Case& program, const Failure& failure) {
  std::set<std::string> needs;
  const Step& call = program.steps[failure.culprit.value_or(failure.step)];
  for (const Argument& argument : call.arguments) {
    if (const auto need = need_of(call, argument); need && !is_literal(call)) needs.insert(*need);
  }
  if (has_negative_form(call)) needs.emplace(negative_need);
  if (std::ranges::contains(program.steps, "drop", &Step::op)) needs.insert("dead-dim");
  for (const Step& step : ancestry(program, failure.step).steps | std::views::filter(is_literal)) {
    for (const auto& [parameter, term] : step.arguments) {
      if (parameter == "order" || std::ranges::contains(plain_options, parameter)) needs.insert(parameter);
      if (parameter == "pad") needs.insert(is_nonfinite(term) ? "nonfinite-padding" : "padding");
      if (parameter == "size" && term.is<Name>()) needs.insert({"dynamic", "ragged", "batched"});
      if (parameter != "values") continue;
      if (has_term(term, is_nonfinite)) needs.insert("nonfinite");
      if (has_term(term, [](const Term& part) { return part == Term{Term::List{}}; })) needs.insert("empty");
    }
    if (step.op == "dim" && step["size"] == Term{0}) needs.insert("empty");
  }
  return needs;
}

}  // namespace dimfuzz
