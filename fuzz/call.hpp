// Draws the arguments of one call from the forms in its signature.
#pragma once

#include <map>
#include <set>

#include "fuzz/inputs.hpp"
#include "lang/signature.hpp"

namespace dimfuzz {

/// Draws each parameter when it is first asked for, so a recipe need only set those that constrain each
/// other. Anything here may throw reference::Invalid.
class CallDraft {
 public:
  CallDraft(Draft& draft, const Signature& signature) : draft(draft), signature_(signature) {
    step_.op = signature.name;
  }

  Draft& draft;

  [[nodiscard]] const Signature& signature() const { return signature_; }
  /// The argument, or its default if it is left out.
  const Term& operator[](std::string_view parameter);
  void set(std::string_view parameter, Term term);
  void omit(std::string_view parameter);
  /// A term of this form for the parameter, without setting it.
  Term draw(Form form, std::string_view parameter);

  /// The tensor that the other arguments are fitted to.
  const Operand& lead();
  void lead_with(std::string_view parameter, const Operand& operand);
  /// Narrows what the lead may be.
  void require_dtypes(DTypes dtypes) { dtypes_ = dtypes; }
  /// One or more of the lead's dims, which are then no longer among the rows.
  reference::Dim take_axis();
  reference::Dims take_axes();
  /// The lead's dims other than those taken as axes.
  reference::Dims rows();
  /// The reference's view of the arguments so far.
  [[nodiscard]] reference::Call values() const { return {step_, draft.scope()}; }
  /// The dims that the call returns as it stands. All arguments but its out dims must have been drawn.
  [[nodiscard]] reference::Dims result_dims() const;

  /// Draws the remaining parameters and adds the call to the draft. A recipe does so itself only if it
  /// goes on with the results.
  reference::Results add();
  [[nodiscard]] bool is_added() const { return is_added_; }

 private:
  void decide(const Parameter& parameter);
  Term draw_operand(DType dtype);
  void draw_out_dims();

  const Signature& signature_;
  Step step_;
  std::set<std::string_view> decided_;
  std::optional<DTypes> dtypes_;
  std::optional<Operand> lead_;
  bool is_lead_placed_ = false;
  bool is_added_ = false;
  reference::Dims axes_;
};

/// For ops whose arguments constrain each other, by name. A family that has such ops adds its own.
using Recipes = std::map<std::string_view, std::function<void(CallDraft&)>>;
void dims_recipes(Recipes& recipes);
void elementwise_recipes(Recipes& recipes);
void activation_recipes(Recipes& recipes);
void fill_recipes(Recipes& recipes);
void reduce_recipes(Recipes& recipes);
void statistics_recipes(Recipes& recipes);
void order_recipes(Recipes& recipes);
void shape_recipes(Recipes& recipes);
void sequence_recipes(Recipes& recipes);
void index_recipes(Recipes& recipes);
void mask_recipes(Recipes& recipes);
void packing_recipes(Recipes& recipes);
void encoding_recipes(Recipes& recipes);
void conv_recipes(Recipes& recipes);
void signal_recipes(Recipes& recipes);
void loss_recipes(Recipes& recipes);
void state_recipes(Recipes& recipes);
void attention_recipes(Recipes& recipes);
void module_recipes(Recipes& recipes);
void gradient_recipes(Recipes& recipes);

/// Adds a call of the op, and the literals that it needs.
void add_call(Draft& draft, const Signature& signature);

}  // namespace dimfuzz
