// What checking a case gives: its failures, and how much was checked.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "reference/call.hpp"
#include "targets/target.hpp"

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
  /// The target lacks an op or a parameter that its base has.
  missing,
};

constexpr std::string_view name_of(FailureKind kind) {
  return std::array{
      "wrong-value", "wrong-gradient", "wrong-size", "input-changed",    "crashed",
      "timeout",     "wrong-type",     "raised",     "accepted-invalid", "missing"}[std::to_underlying(kind)];
}

/// Whether a signature names the site of such a failure, and not what it needs.
constexpr bool is_named_by_site(FailureKind kind) {
  return kind == FailureKind::raised || kind == FailureKind::accepted_invalid || kind == FailureKind::missing;
}

/// What stays fixed while a failure is shrunk.
struct Symptom {
  std::string op;
  FailureKind kind;
  /// For an exception, where and how it was raised. Otherwise what was being compared, such as "dtype".
  std::string site;
  /// For an exception, the library's function that is blamed in place of the op.
  std::string caller;
  /// If `op` names a model, its submodule that first goes wrong, or else the model's name again.
  std::string module;

  [[nodiscard]] bool is_in_model() const { return !module.empty(); }
  auto operator<=>(const Symptom&) const = default;
};

/// The site of a failure in which the case's own `expect` or `expect_refusal` is not met.
inline constexpr std::string_view expect_site = "expect";
/// The site of a failure in which the target calls dims of different sizes equal.
inline constexpr std::string_view equality_site = "equality";

/// Got beside want, for each cell that the target stores.
struct Grid {
  enum class State { right, wrong, unspecified, padding };
  struct Cell {
    std::string got;
    std::string want;
    State state = State::right;
  };

  std::vector<std::string> dims;
  std::vector<std::int64_t> shape;
  /// Row-major. None for a failure that is not about elements or sizes, or that has too many to show.
  std::vector<Cell> cells;
};

struct WrongElement {
  /// Row-major, over the dims in the reference's order.
  std::int64_t place = 0;
  double got = 0;
};

/// How far off the elements of a result are. Both members are empty for a failure that is not about them.
struct ErrorSize {
  /// All wrong elements have only lost precision.
  bool is_rounding = false;
  /// The first of those that are further off.
  std::vector<WrongElement> gross;
};

struct Failure {
  std::size_t step = 0;
  Symptom symptom;
  /// For people: where, got and want.
  std::string detail;
  /// The step of `symptom.op` if that is another one: the op that a gradient goes wrong in, or a module's
  /// constructor.
  std::optional<std::size_t> culprit;
  Grid grid;
  ErrorSize error;
  /// An exception that the target's adapter excuses. It counts only against a base that takes the call.
  bool is_refusal = false;
  /// That of the exception.
  std::vector<Place> traceback;
  /// For a model that neither raised nor died.
  std::optional<Breach> breach;
};

/// How a step that fails on the target fares on the base. Worst first.
enum class BaseStatus {
  /// It is right there, or the base lacks its op or parameter.
  regression,
  /// It is wrong there in another way.
  changed,
  /// It is wrong there in the same way.
  old,
};

constexpr std::string_view name_of(BaseStatus status) {
  return std::array{"regression", "changed", "old"}[std::to_underlying(status)];
}

struct Counts {
  /// Steps that are ops.
  std::int64_t steps = 0;
  /// Those with a specified element, those that failed, and those refused as the case asks.
  std::int64_t steps_checked = 0;
  std::int64_t elements = 0;
  std::int64_t elements_unspecified = 0;

  void add(const Counts& other) {
    steps += other.steps;
    steps_checked += other.steps_checked;
    elements += other.elements;
    elements_unspecified += other.elements_unspecified;
  }
};

/// The traits, of those in traits.hpp, by which reports count the checked steps of each op.
enum class InputFeature { ragged, nested, dynamic, empty, order, strides, padding, sparse, gradient, count };
inline constexpr std::array<std::string_view, std::to_underlying(InputFeature::count)> input_feature_names{
    "ragged", "nested", "dynamic", "empty", "order", "strides", "padding", "sparse", "gradient"};

struct OpTally : Counts {
  /// Checked steps, by InputFeature.
  std::array<std::int64_t, input_feature_names.size()> with_feature{};
  /// Steps, by reason.
  std::map<std::string, std::int64_t> skipped;

  OpTally& operator+=(const OpTally& other) {
    add(other);
    for (std::size_t i = 0; i < with_feature.size(); ++i) with_feature[i] += other.with_feature[i];
    for (const auto& [reason, count] : other.skipped) skipped[reason] += count;
    return *this;
  }
};

struct Tally : Counts {
  /// The calls of a module count for its class too.
  std::map<std::string, OpTally> by_op;
  std::int64_t expects_checked = 0;
  /// Steps, by reason.
  std::map<std::string, std::int64_t> skipped;

  [[nodiscard]] bool is_empty() const { return steps_checked + expects_checked == 0; }

  Tally& operator+=(const Tally& other) {
    add(other);
    for (const auto& [op, counts] : other.by_op) by_op[op] += counts;
    expects_checked += other.expects_checked;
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

/// How a case ran under autocast.
struct AutocastRun {
  /// The half dtype that it lowers to.
  DType dtype;
  /// For each step that autocast may change, the dtype that the target returned.
  std::map<std::size_t, DType> returned;
};

struct Verdict {
  /// In the order of the steps. Steps that depend on a failed one are skipped.
  std::vector<Failure> failures;
  /// Exceptions that the target's adapter excuses.
  std::vector<Failure> refusals;
  Tally tally;
  /// For each step its results, or none if it failed or was skipped.
  std::vector<std::vector<Held>> held;
  std::set<std::size_t> skipped_steps;
  /// For each step that was not skipped and ran lines that the target watches, their indices.
  std::map<std::size_t, std::vector<std::uint32_t>> reached;
  /// Why each step was skipped that had its inputs.
  std::map<std::size_t, std::string> skip_reasons;
  std::optional<AutocastRun> autocast;

  [[nodiscard]] const Failure* find(const Symptom& symptom) const {
    for (const Failure& failure : failures) {
      if (failure.symptom == symptom) return &failure;
    }
    return nullptr;
  }
};

}  // namespace dimfuzz
