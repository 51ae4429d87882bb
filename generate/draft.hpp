// A case under construction. The reference runs each step as it is added, so the draft is always valid.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "generate/generate.hpp"
#include "generate/storage_limits.hpp"
#include "reference/call.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {

/// Like a trait, a habit is switched on case by case, but it is about how the calls are put together.
enum class Habit {
  /// Calls are given the dims for their results.
  out_dim,
  /// Results of calls are operands of later ones.
  chains,
  /// The case has a rare storage for ragged tensors. That shows along their ragged dims, and between batch
  /// mates.
  sequences,
  /// Half of all floats are -inf, as scores are after masking. Only with the trait `nonfinite`.
  log_space,
  /// Rare: one size far above the others, since kernels change their ways at thresholds.
  large,
  /// Rare: several times as many calls.
  long_program,
};

/// A tensor that has a name.
struct Operand {
  Term name;
  reference::Tensor value;

  [[nodiscard]] const reference::Dims& dims() const { return value.dims(); }
};

inline Term name_of(const reference::Dim& dim) { return named(dim.name()); }

class Draft {
 public:
  Draft(Choices& choices, const Ops& ops, const Storage& storage = plain_storage);

  Choices& choices;

  [[nodiscard]] bool has(Trait trait) const { return traits_.has(trait); }
  [[nodiscard]] bool has(Habit habit) const { return std::ranges::contains(habits_, habit); }
  /// Now and then, if the case has that trait or habit.
  bool uses(auto which, OneIn chance = odds.evenly) { return has(which) && choices.happens(chance); }
  /// True once at most, and only in a case with the habit `large`.
  bool takes_large_size();
  /// By how much the limits on the elements of a tensor are raised.
  [[nodiscard]] std::int64_t room() const { return has(Habit::large) ? odds.large_factor : 1; }
  [[nodiscard]] const Storage& storage() const { return storage_; }
  /// Those of the target's that this case may use.
  [[nodiscard]] const std::vector<const StorageOption*>& storage_options() const { return storage_options_; }
  [[nodiscard]] bool may_call(std::string_view op) const;
  /// Whether a step so far makes a dim with `kind="batch"`.
  [[nodiscard]] bool has_batch_dim() const;

  [[nodiscard]] const Case& program() const { return program_; }
  [[nodiscard]] const reference::Scope& scope() const { return scope_; }
  /// Those that can be used, oldest first: all that they mention has a name too.
  [[nodiscard]] reference::Dims dims() const;
  [[nodiscard]] std::vector<Operand> tensors(const std::function<bool(const reference::Tensor&)>& fits =
                                                 [](const auto&) { return true; }) const;

  /// Names the step's results unless it does so itself. Throws Invalid, also for a result that is too large.
  reference::Results add(Step step);
  /// The same for a `tensor` statement that holds this value.
  reference::Tensor add_literal(Step step, const reference::Tensor& value);
  /// Keeps later steps from using the results of the last one.
  void hide_last_results();
  /// Ends the case with an invalid call.
  void add_refused(Step step);
  /// The index of an op's step, mostly the last.
  std::size_t draw_earlier_call();
  /// The name of a result of the step that was added last.
  [[nodiscard]] Term result(std::size_t place = 0) const {
    return named(program_.steps.back().results.at(place));
  }
  std::string new_name() { return "v" + std::to_string(++names_); }

  /// Keeps the steps that `build` adds, or none of them if one is invalid.
  bool attempt(const std::function<void()>& build);
  ValidCase finish() && { return {std::move(program_), std::move(results_)}; }

 private:
  [[nodiscard]] bool is_usable(const reference::Dim& dim) const;
  void require_inputs(const Step& step) const;
  reference::Results record(Step step, reference::Results exact);
  void undo_last_step();

  const Ops& ops_;
  const Storage& storage_;
  StorageLimits limits_;
  TraitSet traits_;
  std::vector<Habit> habits_;
  std::vector<const StorageOption*> storage_options_;
  Case program_;
  std::vector<reference::Results> results_;
  reference::Scope scope_;
  reference::Scope dropped_;
  int names_ = 0;
  bool has_large_size_ = false;
};

}  // namespace dimfuzz
