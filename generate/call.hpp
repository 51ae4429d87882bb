// Draws the arguments of one call from the forms in its schema.
#pragma once

#include <map>
#include <set>

#include "generate/inputs.hpp"
#include "lang/families.hpp"
#include "lang/schema.hpp"

namespace dimfuzz {

/// Draws each parameter when it is first asked for, so a recipe need only set those that constrain each
/// other. Anything here may throw reference::Invalid.
class CallDraft {
 public:
  CallDraft(Draft& draft, const OpSchema& schema) : draft(draft), schema_(schema) { step_.op = schema.name; }

  Draft& draft;

  [[nodiscard]] const OpSchema& schema() const { return schema_; }
  /// The argument, or its default if it is left out.
  const Term& operator[](std::string_view parameter);
  void set(std::string_view parameter, Term term);
  void omit(std::string_view parameter);
  /// A term of this form for the parameter, without setting it.
  Term draw(Form form, std::string_view parameter);

  /// The tensor that the other arguments are fitted to.
  const Operand& main_operand();
  void set_main_operand(std::string_view parameter, const Operand& operand);
  /// Narrows what the main operand may be.
  void require_dtypes(DTypes dtypes) { dtypes_ = dtypes; }
  /// One or more of the main operand's dims, which are then no longer among the rows.
  reference::Dim take_axis();
  reference::Dims take_axes();
  /// The main operand's dims other than those taken as axes.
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

  const OpSchema& schema_;
  Step step_;
  std::set<std::string_view> decided_;
  std::optional<DTypes> dtypes_;
  std::optional<Operand> main_operand_;
  bool is_main_operand_placed_ = false;
  bool is_added_ = false;
  reference::Dims axes_;
};

/// For ops whose arguments constrain each other, by name. A family that has such ops adds its own.
using Recipes = std::map<std::string_view, std::function<void(CallDraft&)>>;
#define DIMFUZZ_DECLARE(name) void name##_recipes(Recipes& recipes);
DIMFUZZ_FAMILIES(DIMFUZZ_DECLARE)
#undef DIMFUZZ_DECLARE

/// Adds a call of the op, and the literals that it needs.
void add_call(Draft& draft, const OpSchema& schema);

}  // namespace dimfuzz
