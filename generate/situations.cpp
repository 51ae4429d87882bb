#include "generate/situations.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <ranges>

#include "edit/edit.hpp"
#include "edit/modules.hpp"
#include "lang/print.hpp"
#include "traits/storage_options.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using Hash = std::uint64_t;

/// From about here on, float32 loses what is added to a number.
constexpr double huge = 5000;

Hash joined(Hash first, Hash second) { return std::rotl(first * 0x9e3779b97f4a7c15, 29) ^ second; }
Hash hash_of(std::string_view text) { return std::hash<std::string_view>()(text); }

/// Collects facts about arguments: their traits, and their forms, such as a rank or a dtype.
class Facts {
 public:
  Facts(const Case& program, const Scope& scope) : program_(program), scope_(scope) {}

  void add(const Step& step) {
    main_operand_.reset();
    for (const Parameter& parameter : schema_of(step.op).parameters) {
      parameter_ = joined(hash_of(step.op), hash_of(parameter.name));
      const Term* term = step.find(parameter.name);
      if (term == nullptr || parameter.takes(Form::parameters)) {
        note(term == nullptr ? "omitted" : "given");
        continue;
      }
      for_each_term(*term, [&](const Term& part) { describe(part); });
    }
  }

  std::vector<Hash> take() && {
    std::ranges::sort(facts_);
    facts_.erase(std::ranges::unique(facts_).begin(), facts_.end());
    return std::move(facts_);
  }

 private:
  void note(std::string_view fact, Hash degree = 0) {
    facts_.push_back(joined(joined(parameter_, hash_of(fact)), degree));
  }

  void describe(const Term& term) {
    if (term.is<None>()) note("none");
    if (term.is<bool>()) note("flag", term.as<bool>() ? 1 : 0);
    if (term.is<std::int64_t>()) note("int", std::clamp<std::int64_t>(term.as<std::int64_t>(), -1, 3));
    if (term.is<double>()) note(std::isfinite(term.as<double>()) ? "float" : "nonfinite");
    if (term.is<std::string>()) note(term.as<std::string>());
    if (term.is<Term::List>()) note("list", std::min(term.as<Term::List>().size(), 3UZ));
    if (!term.is<Name>()) return;
    const auto value = scope_.find(term.as<Name>().text);
    if (value == scope_.end()) return note("no value");
    const Step& maker = program_.steps[definition_of(program_, value->first)];
    describe_maker(maker);
    describe_traits(maker, value->second);
    if (const auto* dim = std::get_if<Dim>(&value->second)) describe(*dim, "is");
    if (const auto* tensor = std::get_if<Tensor>(&value->second)) describe(*tensor);
  }

  void describe_maker(const Step& maker) {
    // Libraries simplify expressions of dims, so there it matters which op came before.
    if (!is_literal(maker))
      return note(schema_of(maker.op).purpose == Purpose::dim_arithmetic ? maker.op : "computed");
    describe_target_options(maker);
    for (const auto& [option, term] : maker.arguments) {
      if (schema_of(maker.op)[option].takes(Form::choice) && term.is<std::string>())
        note(option, hash_of(term.as<std::string>()));
    }
  }

  void describe_traits(const Step& maker, const Value& value) {
    const Held held{value};
    const TraitSet traits = traits_of({maker, &held, main_operand_.value_or(Dims())});
    for (const TraitDefinition& trait : all_traits()) {
      if (traits.has(trait.trait)) note(trait.name);
    }
  }

  void describe(const Dim& dim, std::string_view role) {
    const auto note_dim = [&](std::string_view fact) { note(fact, hash_of(role)); };
    if (dim.is_static()) note_dim("static");
    if (dim.dependencies().size() > 1) note_dim("over several dims");
    if (!dim.is_open() && dim.largest() < 2) note_dim(dim.largest() == 0 ? "of size 0" : "of size 1");
  }

  void describe(const Tensor& tensor) {
    const Dims& dims = tensor.dims();
    note(name_of(tensor.dtype()));
    note("rank", std::min(dims.size(), 4UZ));
    note("ragged dims", std::min<std::int64_t>(std::ranges::count_if(dims, &Dim::is_ragged), 2));
    for (const Dim& dim : dims) {
      describe(dim, "has");
      if (!dim.is_static()) describe_storage(dim);
    }
    if (main_operand_ && !contains_all(*main_operand_, dims)) note("has a dim that the lead lacks");
    if (!main_operand_) main_operand_ = dims;
    const auto is_huge = [](const Number& x) {
      return x.specified() && x.is_finite() && std::abs(x.real()) > huge;
    };
    if (is_float(tensor.dtype()) && std::ranges::any_of(tensor.cells(), is_huge)) note("huge");
    if (tensor.dtype() != DType::boolean) return;
    const std::vector<Number> elements = elements_along(tensor, dims, {});
    if (std::ranges::none_of(elements, &Number::truth)) note("all false");
    if (std::ranges::all_of(elements, &Number::truth)) note("all true");
  }

  /// How a tensor lies along a dynamic dim may be an option of that dim.
  void describe_storage(const Dim& dim) {
    const std::size_t maker = definition_of(program_, dim.name());
    if (maker < program_.steps.size()) describe_target_options(program_.steps[maker]);
  }

  void describe_target_options(const Step& literal) {
    for (const auto& [option, term] : target_options(literal)) note(option, hash_of(print(term)));
  }

  const Case& program_;
  const Scope& scope_;
  Hash parameter_ = 0;
  /// The dims of the step's first tensor.
  std::optional<Dims> main_operand_;
  std::vector<Hash> facts_;
};

}  // namespace

Situations situations_of(const Case& program, std::size_t index, const Scope& scope) {
  const Step& step = program.steps[index];
  Facts collected(program, scope);
  collected.add(step);
  const std::optional<std::size_t> partner =
      step.op == "gradient" ? definition_of(program, step["y"].as<Name>().text) : module_of(program, index);
  if (partner && !is_literal(program.steps[*partner])) collected.add(program.steps[*partner]);

  const std::vector<Hash> facts = std::move(collected).take();
  const Hash op = hash_of(step.op);
  Situations situations;
  situations.reserve(facts.size() * (facts.size() + 1) / 2);
  for (std::size_t first = 0; first < facts.size(); ++first) {
    for (std::size_t second = first; second < facts.size(); ++second)
      situations.push_back(joined(joined(joined(op, facts[first]), facts[second]), 0) % situation_count);
  }
  return situations;
}

}  // namespace dimfuzz
