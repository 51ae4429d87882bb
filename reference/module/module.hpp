// What a class's constructor gives, and `call` runs.
#pragma once

#include "reference/module/heads.hpp"
#include "reference/module/history.hpp"

namespace dimfuzz::reference {

/// The arguments of one call. Each is there if the module takes it; a single step is a sequence of one frame.
struct Context {
  Dim time{0};
  History history{{}};
  const Encoded* encoder = nullptr;
};

struct Module {
  enum class State { none, optional, required };

  /// The source has these dims, or else holds labels.
  Dims features;
  std::optional<Dim> labels;
  /// The argument of `call` that gives the time dim, if it takes one.
  std::string_view time_parameter;
  State state = State::none;
  std::optional<Dim> encoder_dim;
  bool takes_output_only_last_frame = false;
  /// All results but the state.
  std::function<Results(const Tensor& source, Context&)> forward;
  /// Those among the constructor's arguments.
  Dims own_dims;
};

/// What a handle of `Kind::module` holds.
using ModulePointer = std::shared_ptr<const Module>;

Module transformer_encoder(const Call& call, const Weights& weights);
Module transformer_decoder(const Call& call, const Weights& weights);
Module conformer_encoder(const Call& call, const Weights& weights);

/// `call`, `initial_state` and `transform_encoder`.
void define_methods(Meanings& ops);

/// An argument that is a dim or its size.
Dim size_argument(const Call& call, std::string_view parameter);

}  // namespace dimfuzz::reference
