#include "explain/groups.hpp"

#include <algorithm>
#include <ranges>

#include "explain/naming.hpp"
#include "lang/print.hpp"
#include "lang/schema.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {
namespace {

/// A group is led by what makes the run red, and by a case that can be relied on.
auto fitness_to_lead(const StoredFinding& finding) {
  const auto is_op = [](const Step& step) { return schema_of(step.op).is_op(); };
  const std::vector<Step>& steps = finding.program.steps;
  const Symptom& symptom = finding.failure.symptom;
  const auto order_in_model =
      symptom.is_in_model() ? std::optional(std::pair(symptom.kind, finding.calls_before())) : std::nullopt;
  return std::tuple(finding.status, steps.empty(), finding.is_flaky, finding.is_minor(), order_in_model,
                    std::ranges::count_if(steps, is_op), steps.size(), print(finding.program).size(),
                    finding.id);
}

/// A finding, with what the rules ask of it again and again.
struct Member {
  explicit Member(const StoredFinding& stored);

  const StoredFinding* finding;
  /// Findings that differ in any of this have a cause each, unless one change brought both.
  std::tuple<bool, bool, bool, std::string> nature;
  FailureKind kind;
  /// The op or function that its signature starts with.
  std::string scope;
  std::set<std::string> needs;
  /// Without the arguments, which mean nothing to another op.
  std::set<std::string> input_needs;
};

Member::Member(const StoredFinding& stored) : finding(&stored), kind(stored.failure.symptom.kind) {
  const std::string& site = stored.failure.symptom.site;
  nature = {stored.is_minor(), stored.failure.error.is_rounding, kind == FailureKind::accepted_invalid,
            site == "feature_dim" || site == "sparse_dim" ? site : ""};
  if (kind == FailureKind::wrong_gradient) kind = FailureKind::wrong_value;
  scope = scope_of_signature(stored.signature());
  needs = with_implied({std::from_range, stored.needs | std::views::transform(&Need::name)});
  // These come and go with the shape that a case happens to shrink to.
  for (const Trait trait : {Trait::batched, Trait::nested, Trait::partial})
    needs.erase(std::string(name_of(trait)));
  const OpSchema* op = find_schema(stored.failure.symptom.op);
  std::ranges::copy_if(needs, std::inserter(input_needs, input_needs.end()), [&](const std::string& need) {
    return std::ranges::contains(all_traits(), need, &TraitDefinition::name) || op == nullptr ||
           op->find(need.substr(0, need.find('='))) == nullptr;
  });
}

bool are_in_one_op(const Member& lead, const Member& other) {
  return lead.finding->failure.symptom.op == other.finding->failure.symptom.op ||
         (lead.kind == FailureKind::raised && lead.scope == other.scope);
}

bool has_needs_of(const Member& lead, const Member& other) {
  return are_in_one_op(lead, other) ? std::ranges::includes(other.needs, lead.needs)
                                    : std::ranges::includes(other.input_needs, lead.input_needs);
}

/// One fault can raise on some of the inputs that trigger it, and be silent on others.
bool has_same_trigger(const Member& lead, const Member& other) {
  return are_in_one_op(lead, other) && !lead.needs.empty() && lead.needs == other.needs;
}

bool raises_like(const Member& lead, const Member& other) {
  if (other.kind != lead.kind) return has_same_trigger(lead, other);
  const std::vector<Place>& ours = lead.finding->where;
  const std::vector<Place>& theirs = other.finding->where;
  // Two ops with the very same traceback have met behind a dispatcher, in a check that they share.
  if (ours.empty() || (ours.size() == theirs.size() && lead.scope != other.scope)) return false;
  return has_needs_of(lead, other) && std::ranges::equal(theirs | std::views::take(ours.size()), ours);
}

bool is_wrong_like(const Member& lead, const Member& other) {
  const std::set<std::uint32_t>& suspects = lead.finding->cause.suspects;
  const Cause& theirs = other.finding->cause;
  const bool is_same_kind = lead.kind == other.kind;
  // Two ops that suspect the very same lines share a helper, and either may need less than the other.
  if (is_same_kind && !suspects.empty() && suspects == theirs.suspects &&
      std::ranges::includes(lead.input_needs, other.input_needs))
    return true;
  const bool runs_its_lines = suspects.empty() ? are_in_one_op(lead, other) && !lead.needs.empty()
                                               : std::ranges::includes(theirs.lines, suspects);
  // What is wrong on every input can show in any way in its callers.
  const bool calls_a_broken_op = lead.needs.empty() && !are_in_one_op(lead, other);
  return runs_its_lines && has_needs_of(lead, other) &&
         (is_same_kind || has_same_trigger(lead, other) || calls_a_broken_op);
}

/// Whether `other` looks like the lead's bug, met by the same op or by one that calls it.
bool shows_same_fault(const Member& lead, const Member& other) {
  if (lead.nature != other.nature) return false;
  return lead.kind == FailureKind::raised ? raises_like(lead, other) : is_wrong_like(lead, other);
}

bool have_one_cause(const Member& lead, const Member& other) {
  const auto standing = [](const StoredFinding* finding) {
    return std::tuple(finding->is_known, finding->status == BaseStatus::old, finding->differs_from_recorded,
                      finding->is_shared_with_eager);
  };
  if (standing(lead.finding) != standing(other.finding)) return false;
  // What goes wrong in one layer reaches all later ones, so a model's findings are mended in turn.
  if (lead.finding->failure.symptom.is_in_model())
    return lead.finding->failure.symptom.op == other.finding->failure.symptom.op;
  const std::string& change = lead.finding->cause.change;
  return change == other.finding->cause.change && (!change.empty() || shows_same_fault(lead, other));
}

}  // namespace

std::vector<Group> groups_of(const std::vector<StoredFinding>& findings) {
  std::multimap<decltype(fitness_to_lead({})), const StoredFinding*> simplest_first;
  for (const StoredFinding& finding : findings) simplest_first.emplace(fitness_to_lead(finding), &finding);

  // Each is compared with the leads alone, so that a chain of near misses cannot join two bugs.
  std::vector<Member> leads;
  std::vector<Group> groups;
  for (const StoredFinding* finding : simplest_first | std::views::values) {
    const Member member(*finding);
    const auto lead =
        std::ranges::find_if(leads, [&](const Member& each) { return have_one_cause(each, member); });
    if (lead != leads.end()) {
      groups[lead - leads.begin()].push_back(finding);
    } else {
      leads.push_back(member);
      groups.push_back({finding});
    }
  }
  std::ranges::stable_sort(groups, {}, [](const Group& group) {
    const auto worst = std::ranges::min(group | std::views::transform(&Finding::rank));
    return std::tuple(group.front()->status, group.front()->is_minor(), worst, -std::ssize(group));
  });
  return groups;
}

std::vector<Group> groups_with(BaseStatus status, const Summary& summary) {
  std::vector<Group> groups = groups_of(summary.findings);
  std::erase_if(groups, [&](const Group& group) {
    return group.front()->is_known || group.front()->status.value_or(BaseStatus::regression) != status;
  });
  return groups;
}

}  // namespace dimfuzz
