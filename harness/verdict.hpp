// What checking a case gives: its failures, and how much was checked.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reference/call.hpp"

namespace dimfuzz {

/// In the order in which findings are ranked.
enum class FailureKind {
  wrong_value,
  wrong_gradient,
  wrong_size,
  input_changed,
  crashed,
  timeout,
  wrong_type,
  raised,
  accepted_invalid,
};

constexpr std::string_view name_of(FailureKind kind) {
  return std::array{
      "wrong-value", "wrong-gradient", "wrong-size", "input-changed",   "crashed",
      "timeout",     "wrong-type",     "raised",     "accepted-invalid"}[std::to_underlying(kind)];
}

/// Whether a signature names the site of such a failure, and not what it needs.
constexpr bool is_named_by_site(FailureKind kind) {
  return kind == FailureKind::raised || kind == FailureKind::accepted_invalid;
}

/// What stays fixed while a failure is shrunk.
struct Symptom {
  std::string op;
  FailureKind kind;
  /// For an exception, its type and function. Otherwise what was being compared, such as "dtype".
  std::string site;

  auto operator<=>(const Symptom&) const = default;
};

/// The site of a failure in which the case's own `expect` or `expect_refusal` is not met.
inline constexpr std::string_view expect_site = "expect";

struct Failure {
  std::size_t step = 0;
  Symptom symptom;
  /// For people: where, got and want.
  std::string detail;
  /// The step of `symptom.op` if that is another one: the op that a gradient goes wrong in, or a module's
  /// constructor.
  std::optional<std::size_t> culprit;
};

struct Tally {
  /// Ops with a specified element, or refused as the case asks.
  std::int64_t steps_checked = 0;
  /// The same by op. The calls of a module count for its class too.
  std::map<std::string, std::int64_t> checked_by_op;
  std::int64_t expects_checked = 0;
  std::int64_t elements = 0;
  std::int64_t elements_unspecified = 0;
  /// Steps, by reason.
  std::map<std::string, std::int64_t> skipped;

  [[nodiscard]] bool is_empty() const { return steps_checked + expects_checked == 0; }

  Tally& operator+=(const Tally& other) {
    steps_checked += other.steps_checked;
    for (const auto& [op, count] : other.checked_by_op) checked_by_op[op] += count;
    expects_checked += other.expects_checked;
    elements += other.elements;
    elements_unspecified += other.elements_unspecified;
    for (const auto& [reason, count] : other.skipped) skipped[reason] += count;
    return *this;
  }
};

/// A result as the target holds it, with enough of its storage to write it as a literal.
struct Held {
  reference::Value value;
  reference::Dims order;
  /// The worst of what the padding holds: not finite, or else not 0.
  Term pad{0};
};

struct Verdict {
  /// In the order of the steps. Steps that depend on a failed one are skipped.
  std::vector<Failure> failures;
  /// Exceptions that the target's adapter excuses.
  std::vector<Failure> refusals;
  Tally tally;
  /// For each step its results, or none if it failed or was skipped.
  std::vector<std::vector<Held>> held;

  [[nodiscard]] const Failure* find(const Symptom& symptom) const {
    for (const Failure& failure : failures) {
      if (failure.symptom == symptom) return &failure;
    }
    return nullptr;
  }
};

}  // namespace dimfuzz
