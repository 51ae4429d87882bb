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

  /// Draws the remaining parameters and adds the call to the draft.
  reference::Results add();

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
  reference::Dims axes_;
};

/// For ops whose arguments constrain each other, by name. A family that has such ops adds its own.
using Recipes = std::map<std::string_view, std::function<void(CallDraft&)>>;
void elementwise_recipes(Recipes& recipes);
void reduce_recipes(Recipes& recipes);
void shape_recipes(Recipes& recipes);
void index_recipes(Recipes& recipes);
void mask_recipes(Recipes& recipes);
void encoding_recipes(Recipes& recipes);

/// Adds a call of the op, and the literals that it needs.
reference::Results add_call(Draft& draft, const Signature& signature);

}  // namespace dimfuzz
