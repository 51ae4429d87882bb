#include "run/new_calls.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <unordered_map>
#include <utility>

#include "edit/edit.hpp"

namespace dimfuzz {
namespace {

using Hash = std::uint64_t;

/// By step. A name counts as the hash of what it stands for, since an edit shifts the names.
std::vector<Hash> hashes_of(const Case& program, const std::string& setup) {
  std::vector<Hash> hashes;
  std::unordered_map<std::string_view, Hash> by_name;
  for (const Step& step : program.steps) {
    Hash hash = 0;
    const auto add = [&]<class Part>(const Part& part) {
      hash = (std::rotl(hash, 29) + std::hash<Part>()(part) + 1) * 0x9e3779b97f4a7c15;
    };
    add(setup);
    add(step.op);
    for (const Argument& argument : step.arguments) {
      add(argument.parameter);
      for_each_term(argument.term, [&](const Term& term) {
        if (term.is<Name>()) add(by_name[term.as<Name>().text]);
        if (term.is<bool>()) add(term.as<bool>());
        if (term.is<std::int64_t>()) add(term.as<std::int64_t>());
        if (term.is<double>()) add(term.as<double>());
        if (term.is<std::string>()) add(term.as<std::string>());
        if (term.is<Term::List>()) add(term.as<Term::List>().size());
      });
    }
    hashes.push_back(hash);
    for (const std::string& name : step.results) by_name[name] = ++hash;
  }
  return hashes;
}

}  // namespace

ValidCase NewCalls::take(const ValidCase& whole, const std::string& setup) {
  const std::vector<Step>& steps = whole.program.steps;
  std::vector<bool> is_needed;
  for (const auto& [step, hash] : std::views::zip(steps, hashes_of(whole.program, setup)))
    is_needed.push_back(schema_of(step.op).is_op() &&
                        std::exchange(seen_[(hash >> 32) % seen_.size()], hash) != hash);
  // After a `drop`, a call may depend on what earlier ones have left in a cache.
  if (std::ranges::contains(is_needed, true) && std::ranges::contains(steps, "drop", &Step::op)) return whole;

  for (std::size_t index = steps.size(); index-- > 0;) {
    if (!is_needed[index]) continue;
    if (is_to_be_refused(whole.program, index)) is_needed[index - 1] = true;
    for (const std::string& name : steps[index].inputs())
      is_needed[definition_of(whole.program, name)] = true;
  }
  ValidCase part;
  for (std::size_t index = 0; index < steps.size(); ++index) {
    if (!is_needed[index]) continue;
    part.program.steps.push_back(steps[index]);
    part.results.push_back(whole.results[index]);
  }
  return part;
}

}  // namespace dimfuzz
