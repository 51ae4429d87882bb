// The kinds of input that a case can have. This one table serves the generator, steering, triage, the
// shrinker, the search for needs and the report.
#pragma once

#include <bitset>
#include <set>
#include <span>

#include "traits/removals.hpp"

namespace dimfuzz {

enum class Trait {
  empty,
  ragged,
  nested,
  dynamic,
  batched,
  partial,
  broadcast,
  name,
  kind,
  order,
  strides,
  padding,
  nonfinite_padding,
  nonfinite,
  sparse_dim,
  feature_dim,
  requires_grad,
  negative,
  dead_dim,
  half,
  count,
};

class TraitSet {
 public:
  TraitSet(std::initializer_list<Trait> traits = {}) {
    for (const Trait trait : traits) set(trait);
  }
  static TraitSet all() { return TraitSet(Bits().set()); }

  [[nodiscard]] bool has(Trait trait) const { return bits_[std::to_underlying(trait)]; }
  [[nodiscard]] bool includes(const TraitSet& other) const { return (other.bits_ & ~bits_).none(); }
  void set(Trait trait, bool is_present = true) { bits_[std::to_underlying(trait)] = is_present; }
  TraitSet& operator|=(const TraitSet& other) {
    bits_ |= other.bits_;
    return *this;
  }

 private:
  using Bits = std::bitset<std::to_underlying(Trait::count)>;
  explicit TraitSet(Bits bits) : bits_(bits) {}

  Bits bits_;
};

/// What the test of a trait looks at.
struct TraitSubject {
  const Step& step;
  /// One of the step's results. Null to ask about the call itself.
  const Held* result = nullptr;
  /// The dims that a later call broadcasts that result to.
  reference::Dims broadcast_to;
};

struct TraitDefinition {
  Trait trait;
  std::string_view name;
  bool (*test)(const TraitSubject&);
  /// The ways to take it out of a failing case.
  std::function<std::vector<Removal>(const FailingCase&)> removals;
  /// Shrinking may turn it into these, as a ragged dim without its batch becomes a dynamic one.
  TraitSet stands_for;
  /// A failure that needs it needs this one too: there is padding only along a ragged dim.
  std::optional<Trait> implies;
  /// To blame in its place if only some variants of a removal end the failure.
  std::optional<Trait> otherwise;
};

/// In the order of `Trait`.
std::span<const TraitDefinition> all_traits();
inline const TraitDefinition& definition_of(Trait trait) { return all_traits()[std::to_underlying(trait)]; }
inline std::string_view name_of(Trait trait) { return definition_of(trait).name; }

/// The needs, with all that they imply.
std::set<std::string> with_implied(std::set<std::string> needs);

/// Tests only the `wanted` ones.
TraitSet traits_of(const TraitSubject& subject, const TraitSet& wanted = TraitSet::all());
/// Those of all calls and their inputs, and what they stand for. `held` adds those of a target's results,
/// which the shrinker may turn into literals.
TraitSet traits_of(const ValidCase& valid, const std::vector<std::vector<Held>>& held = {});

}  // namespace dimfuzz
