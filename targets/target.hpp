// The library under test, as the harness sees it: it runs a case and reports what each step returned.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <variant>
#include <vector>

#include "lang/case.hpp"
#include "lang/storage.hpp"
#include "targets/model.hpp"

namespace dimfuzz {

/// Numbers a target's dim objects within one run, from 0 up in the order that they are first reported.
using DimId = int;

/// A tensor's fields as the target holds them, padding included. Nothing here is trusted to be consistent.
struct RawTensor {
  /// In storage order.
  std::vector<DimId> dims;
  std::vector<std::int64_t> shape;
  std::string dtype;
  std::optional<DimId> sparse_dim;
  std::optional<DimId> feature_dim;
  /// Row-major over `shape`. Bools are ints.
  std::variant<std::vector<std::int64_t>, std::vector<double>> data;
};

struct Exception {
  std::string type;
  /// The innermost function of the library on the stack, or "" when that is not known.
  std::string function;
  std::string message;
  /// The library's function that called it, or "" if the op did so itself.
  std::string caller;
  /// The library's frames, innermost first. Files are relative to the capabilities' `source_folder`.
  std::vector<Place> traceback;
};

struct DimReport {
  /// An earlier dim that the target's own comparison calls equal to this one.
  std::optional<DimId> equals;
  /// A static size, a size tensor, the exception that asking for them raised, or nothing if never asked.
  std::variant<std::monostate, std::int64_t, RawTensor, Exception> sizes;
  /// The extent that the library gives this dim in a tensor, if it was asked.
  std::optional<std::int64_t> largest;
  /// With static shapes, that extent is a fixed bound, which may be above the largest size.
  bool has_capacity = false;
};

/// A result that can only be passed on: a module, a state, a dim map or None.
struct Opaque {};

/// A step that ran. A result is empty when it was not observed.
struct Returned {
  std::vector<std::variant<std::monostate, RawTensor, DimId, Opaque>> results;
  /// The inputs whose raw fields differ after the step.
  std::vector<std::string> changed_inputs;
  /// For a `model` step.
  std::optional<ModelCheck> model_check;
};

/// A step that the adapter cannot put to its library.
struct Unsupported {
  std::string reason;
};

/// A step that the target has no part in (`expect`, `expect_refusal`), or that lacked an input.
struct NotRun {};

/// The step during which the target's process ended or was stopped.
struct Died {
  bool timed_out = false;
  std::string message;
};

using Outcome = std::variant<NotRun, Returned, Exception, Unsupported, Died>;

/// A line of the library's source. The file is relative to the capabilities' `source_folder`.
struct SourceLine {
  std::string file;
  std::int64_t line = 0;

  auto operator<=>(const SourceLine&) const = default;
};

/// For each step that ran some of the watched lines, their indices.
using Reached = std::map<std::size_t, std::vector<std::uint32_t>>;

/// A function of the library that a step called.
struct RanFunction {
  /// Relative to the capabilities' `source_folder`.
  std::string file;
  std::string name;
  /// How many of the library's functions were on the stack above its first call.
  std::int64_t depth = 0;
  /// In the order in which they first ran.
  std::vector<std::int64_t> lines;
};

struct Trace {
  /// One for each step of the case.
  std::vector<Outcome> steps;
  /// Indexed by DimId.
  std::vector<DimReport> dims;
  /// If asked for: a number for each place in the library that this process had not run before.
  std::vector<std::uint32_t> coverage;
  Reached reached;
  /// The case has left the process unfit for others, as an error on a GPU does.
  bool needs_restart = false;
  /// For an inspection that lists lines: by step, in the order of their first calls.
  std::map<std::size_t, std::vector<RanFunction>> ran;
  /// For an inspection that undoes a change: the first and the last line of it, if it could be undone.
  std::optional<std::pair<std::int64_t, std::int64_t>> undone;
  /// The case ran under autocast with this half dtype.
  std::optional<DType> autocast;
};

/// What a run is to do beside giving results.
struct Inspection {
  /// The change that holds a line is taken back, as far as it lies inside one function.
  struct Undo {
    /// The `source_folder` of the version that lacks the change.
    std::string base_folder;
    SourceLine line;
  };
  /// The user's debugger, which also takes any `breakpoint()` in the library.
  struct Debugging {
    /// The step at whose first line in the library to stop.
    std::optional<std::size_t> stop_before;
    /// The step at whose exception to stop.
    std::optional<std::size_t> stop_after;
    /// Shows a text to the user, and returns the line that they type, or "" at the end of their input.
    std::function<std::string(const std::string&)> ask;
  };

  bool lists_lines = false;
  std::optional<Undo> undo;
  /// What the library prints goes to our stderr, and so does the traceback of each exception.
  bool is_verbose = false;
  /// A step then has no time limit.
  std::optional<Debugging> debugging;
};

/// An exception by which a library says, in its own words, that it does not offer something.
struct Refusal {
  /// "" stands for every op.
  std::string op;
  std::string type;
  /// Part of the exception's message.
  std::string message;
  std::string reason;
  /// If not "", it holds only for a step whose inputs have this storage option.
  std::string option;
};

/// What a target says of itself at the handshake.
struct Capabilities {
  std::string library;
  std::string version;
  /// The ops that this version has, each with the parameters that it has.
  std::map<std::string, std::set<std::string>, std::less<>> ops;
  std::vector<Refusal> refusals;
  /// The library's public functions that are no ops of ours.
  std::vector<std::string> uncovered;
  /// Short for a `storage` of `jagged_storage()`.
  bool is_jagged = false;
  /// The ways in which users run the library apart from the usual one, such as "native-off".
  std::vector<std::string> setups;
  /// That of the PyTorch beneath the library, if there is one.
  std::string torch_version;
  /// Where the library's Python source is, if it has any.
  std::string source_folder;
  /// Changes with any edit in that folder, as `version` may not.
  std::string source_digest;
  /// Whether `Target::watch` has an effect.
  bool can_watch = false;
  /// Whether `Target::inspect` does more than run the case.
  bool can_inspect = false;
  /// The adapter knows every op, so one that `ops` lacks is one that this version of the library lacks.
  bool knows_all_ops = false;
  Storage storage;
  /// A target that has some is fuzzed on these alone.
  std::vector<Model> models;

  [[nodiscard]] const Model* find_model(std::string_view name) const {
    const auto found = std::ranges::find(models, name, &Model::name);
    return found == models.end() ? nullptr : &*found;
  }
};

inline const Storage& storage_of(const Capabilities& target) {
  return target.is_jagged && target.storage == Storage() ? jagged_storage() : target.storage;
}

enum class Observe {
  /// Report each step as soon as it has run.
  every_step,
  /// Look at nothing until the last step has run. Results that were let go by then stay unobserved.
  at_the_end,
};

/// The target could not be installed or started, or broke the protocol. The command exits with status 3.
struct TargetError : std::runtime_error {
  using std::runtime_error::runtime_error;
};

class Target {
 public:
  virtual ~Target() = default;

  [[nodiscard]] virtual const Capabilities& capabilities() const = 0;

  /// Runs the case from a reset state. After an exception, goes on with the steps whose inputs exist.
  virtual Trace run(const Case& program, Observe observe) = 0;

  /// The next case runs in a process that has run no other. Does nothing for a target inside our process.
  virtual void restart() {}

  /// Later cases run in this one of the capabilities' `setups`, or for "" in the usual way.
  virtual void set_up(const std::string& /*setup*/) {}

  /// The coverage of the runs since the last call. A target does not collect any before the first.
  virtual std::vector<std::uint32_t> take_coverage() { return {}; }

  /// Later traces say which steps ran these lines.
  virtual void watch(const std::vector<SourceLine>& /*lines*/) {}

  /// If the library runs on another back end, the same library on eager PyTorch. Else null.
  virtual Target* on_eager_pytorch() { return nullptr; }

  /// Runs the case, with every step observed.
  virtual Trace inspect(const Case& program, const Inspection& /*inspection*/) {
    return run(program, Observe::every_step);
  }
};

}  // namespace dimfuzz
