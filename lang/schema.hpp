// The schema of an op: what it takes and returns. The parser checks calls against it, and the generator
// draws calls from it.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "lang/case.hpp"
#include "lang/dtype.hpp"

namespace dimfuzz {

/// One way to write an argument. The "main operand" is the first tensor among a call's arguments.
enum class Form {
  tensor,          ///< a data operand
  tensors,         ///< a list of data operands
  number,          ///< a number in place of a data operand; takes the main operand's dtype
  natural,         ///< an int, zero or more
  positive,        ///< an int above zero
  negative,        ///< an int below zero
  ints,            ///< a list of ints, in which None may stand for an item's default
  fraction,        ///< a number from 0 to 1
  real,            ///< a positive int or float
  scalar_tensor,   ///< an int tensor without dims
  batched_tensor,  ///< an int tensor with dims
  mask,            ///< a bool tensor that steers the op
  dim,             ///< any dim
  dims,            ///< a list of any dims
  axis,            ///< one of the main operand's dims
  axes,            ///< a list of the main operand's dims
  single_step,     ///< the name `single_step_dim`
  flag,            ///< True or False
  dtype,           ///< the name of a dtype
  choice,          ///< one of the parameter's `choices`
  text,            ///< any string
  amounts,         ///< a list of (left, right) pairs of ints, dims or tensors
  tensor_and_dim,  ///< a (tensor, dim) pair
  values,          ///< nested lists of numbers
  none,            ///< None, where that is not the default
  structure,       ///< a tensor, a dim, None, or a list of structures
  module,          ///< the name of a module
  state,           ///< the name of a module's state
  dim_map,         ///< the name of a map between dims
  parameters,      ///< a list of (name, values) pairs
  any_name,        ///< a name of any kind
  sequences,       ///< the name of a model's input
};

/// What the generator and the shrinker must know of a parameter beside its forms.
enum class Role {
  plain,
  /// A flag that can make the op read the padding, which leaves much of its result unspecified.
  masking,
  /// Optional dims that must have the sizes of the op's results, such as `out_dim`.
  result_dims,
  /// It says how a target stores a tensor, and never changes a right result.
  storage,
};

struct Parameter {
  std::string_view name;
  std::vector<Form> forms;
  /// The default. A parameter without one is required.
  std::optional<Term> fallback;
  /// For `Form::tensor` and `Form::dtype`.
  DTypes dtypes = DTypes::any;
  std::vector<std::string_view> choices;
  /// Takes all remaining positional arguments, like Python's `*rest`.
  bool is_rest = false;
  Role role = Role::plain;

  [[nodiscard]] bool takes(Form form) const;
};

/// What a name stands for. All but tensors and dims can only be passed on.
enum class Kind { tensor, dim, none, module, state, dim_map, sequences };

struct Definition {
  Kind kind;
  /// The op that returned it.
  std::string op;
};
/// By name.
using Definitions = std::function<Definition(const std::string&)>;

/// What sort of work an op does, where that matters outside its own files.
enum class Purpose {
  other,
  /// Part of the language itself, as `dim`, `tensor`, `expect` and `model` are.
  statement,
  /// Computes with the sizes of dims.
  dim_arithmetic,
  /// Each element of the result depends on one of each operand, so it takes scalars too.
  pointwise,
  /// Only moves elements.
  rearrangement,
  /// Makes or calls a module.
  module,
};

/// What autocast may do to an op.
enum class Autocast {
  /// Nothing, so the op keeps its dtype and its bounds.
  keeps,
  /// Round its float32 operands to the half dtype, compute in that, and return it.
  lowers,
  /// Return float32 for half operands.
  widens,
};

struct OpSchema {
  std::string_view name;
  /// Names the op's files in each folder; see families.hpp.
  std::string_view family;
  std::vector<Parameter> parameters;
  /// How many leading parameters may be given by position.
  std::size_t positional = 0;
  std::vector<Kind> results;
  /// Without one, `gradient` takes the results for constants.
  bool has_gradient = false;
  /// A list parameter: the op returns one more dim for each of its items.
  std::string_view dim_per_item_of;
  /// In place of `results`, where they hang on the arguments in another way.
  std::function<std::vector<Kind>(const Step&, const Definitions&)> results_of;
  Purpose purpose = Purpose::other;
  /// The time of a call, over that of a plain op. The generator draws a costly op less often.
  double cost = 1;
  /// It can return one entry of a batch, with a ragged dim and without the dim that its sizes are over.
  bool picks_entries = false;
  /// Any further keyword is a storage option, of which targets declare their own; see storage.hpp.
  bool takes_storage_options = false;
  /// For a module's constructor, it holds for the calls of that module.
  Autocast autocast = Autocast::keeps;

  [[nodiscard]] const Parameter* find(std::string_view parameter) const;
  const Parameter& operator[](std::string_view parameter) const;
  [[nodiscard]] bool is_op() const { return purpose != Purpose::statement; }
};

std::span<const OpSchema> all_schemas();
const OpSchema* find_schema(std::string_view op);
/// Throws std::out_of_range for an unknown op.
const OpSchema& schema_of(std::string_view op);

std::vector<Kind> result_kinds(const Step& step, const Definitions& definitions);

/// A step's arguments as a call spells them: by position as far as possible, with `*rest` spread out.
struct Spelling {
  std::vector<const Term*> positional;
  std::vector<const Argument*> keywords;
};
Spelling spell(const Step& step);

using Signature [[deprecated("use OpSchema")]] = OpSchema;
[[deprecated("use all_schemas")]] inline auto all_signatures() { return all_schemas(); }
[[deprecated("use find_schema")]] inline auto* find_signature(std::string_view op) { return find_schema(op); }
[[deprecated("use schema_of")]] inline auto& signature_of(std::string_view op) { return schema_of(op); }

}  // namespace dimfuzz
