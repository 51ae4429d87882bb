// A case under construction. The reference runs each step as it is added, so the draft is always valid.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "generate/generate.hpp"
#include "reference/call.hpp"
#include "traits/traits.hpp"

namespace dimfuzz {

/// Ways to put a case together, which say nothing of its inputs.
enum class Habit {
  out_dim,
  /// Results as operands.
  chains,
  /// Rare: one size far above the others, since kernels change their ways at thresholds.
  large,
  /// Rare: several times as many calls.
  long_program,
};

/// Each case may have a random half of these, so that no common one crowds out the rest.
using Switch = std::variant<Trait, Habit>;

/// A tensor that has a name.
struct Operand {
  Term name;
  reference::Tensor value;

  [[nodiscard]] const reference::Dims& dims() const { return value.dims(); }
};

inline Term name_of(const reference::Dim& dim) { return named(dim.name()); }

class Draft {
 public:
  Draft(Choices& choices, const Ops& ops, Layout layout = Layout::any);

  Choices& choices;

  [[nodiscard]] bool has(Switch which) const { return std::ranges::contains(switched_on_, which); }
  /// Now and then, if the case has it.
  bool uses(Switch which, int one_in = 2) { return has(which) && choices.one_in(one_in); }
  /// True once at most, and only in a case with the habit `large`.
  bool takes_large_size();
  /// By how much the limits on the elements of a tensor are raised.
  [[nodiscard]] std::int64_t room() const { return has(Habit::large) ? 16 : 1; }
  [[nodiscard]] bool is_jagged() const { return layout_ == Layout::jagged; }
  [[nodiscard]] bool may_call(std::string_view op) const;
  /// Whether a step so far makes a dim with `kind="batch"`.
  [[nodiscard]] bool has_batch_dim() const;

  [[nodiscard]] const Case& program() const { return program_; }
  [[nodiscard]] const reference::Scope& scope() const { return scope_; }
  /// Those that can be used, oldest first: all that they mention has a name too.
  [[nodiscard]] reference::Dims dims() const;
  [[nodiscard]] std::vector<Operand> tensors() const;

  /// Names the step's results unless it does so itself. Throws Invalid, also for a result that is too large.
  reference::Results add(Step step);
  /// No later step will use them.
  void shun_last_results();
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

 private:
  [[nodiscard]] bool is_usable(const reference::Dim& dim) const;
  void undo_last_step();

  const Ops& ops_;
  Layout layout_;
  std::vector<Switch> switched_on_;
  Case program_;
  reference::Scope scope_;
  reference::Scope dropped_;
  int names_ = 0;
  bool has_large_size_ = false;
};

}  // namespace dimfuzz
