// Calls a module that a draft has made.
#pragma once

#include "generate/call.hpp"
#include "reference/module/module.hpp"

namespace dimfuzz {

/// One sequence through a causal module twice: whole, and frame by frame. The two must agree.
struct Decoding {
  reference::Dim time;
  /// The places of the calls among the draft's steps.
  std::size_t whole;
  std::vector<std::size_t> frames;
};

class ModuleUse {
 public:
  /// For the module that the draft's last step made. `batch` has none of its dims.
  ModuleUse(Draft& draft, reference::Dims batch);

  [[nodiscard]] const reference::Module& module() const { return *module_; }

  /// Each adds one step by the given draft of that op. Later calls go on from its result.
  void add_initial_state(CallDraft& call);
  void add_encoder(CallDraft& call);
  void add_call(CallDraft& call);

  /// A few calls, or a decoding.
  void exercise();
  Decoding add_decoding();

 private:
  /// Draws the source's features or labels.
  Operand draw_source(const reference::Dims& frames);
  reference::Dim draw_time_dim();
  reference::Dims draw_frames();
  void add_prerequisites(bool with_state);
  /// Adds the call. `time` and `state` may be None.
  void finish(CallDraft& call, const Term& source, const Term& time, const Term& state);

  Draft& draft_;
  Term name_;
  reference::ModulePointer module_;
  reference::Dims batch_;
  std::vector<Term> states_;
  Term encoder_;
};

/// Adds a module of this class with drawn arguments.
ModuleUse add_module(Draft& draft, std::string_view name);

}  // namespace dimfuzz
