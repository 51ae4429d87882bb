// Branches and loops. A body takes a state and returns the next, with the same dims and dtype.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <variant>

#include "dimtag/tensor.hpp"

namespace dimtag {

using Body = std::function<Tensor(const Tensor& state, const Tensor& x)>;
/// An int or an int tensor without dims, 0 or more.
using StepCount = std::variant<std::int64_t, Tensor>;

struct CondOptions {
  /// As a tensor, it has no dims.
  std::variant<bool, Tensor> pred;
  Body body;
};

/// `body(initial, x)` if `pred` holds, and else `initial`.
Tensor cond(const Tensor& initial, const Tensor& x, const CondOptions& options);

struct WhileOptions {
  StepCount steps;
  Body body;
};

/// Applies `body` so many times.
Tensor while_loop(const Tensor& initial, const Tensor& x, const WhileOptions& options);

struct AppendOptions {
  Dim axis;
  StepCount steps;
};

/// Appends `x` so many times to each sequence of `initial`.
TensorAndDim while_append(const Tensor& initial, const Tensor& x, const AppendOptions& options);

struct ScanWhileOptions {
  /// How many steps each row takes. Ints of 0 or more, over some dims of the state.
  Tensor steps;
  Body body;
  /// Turning this off gives each row at least one step.
  bool cond_before_body = true;
  std::optional<StepCount> max_seq_len;
};

struct ScannedWhile {
  /// Each new state, along `dim`.
  Tensor states;
  /// The state after each row's own last step.
  Tensor last;
  Dim dim;
};

/// Like `scan`, but each row goes on until its own count is reached, and has the same `x` in every step.
ScannedWhile scan_while(const Tensor& initial, const Tensor& x, const ScanWhileOptions& options);

}  // namespace dimtag
