// A model is an op that the target supplies. Its reference is itself on each sequence alone, and since its
// results can be large, the target compares them and reports only how they differ.
#pragma once

#include <optional>
#include <vector>

#include "targets/place.hpp"

namespace dimfuzz {

struct ModelInput {
  std::int64_t min_length = 1;
  /// Also bounds the width of a batch.
  std::int64_t max_length = 1;
  /// Later frames must not change earlier results.
  bool is_causal = false;
  /// NaN in the padding must change nothing.
  bool takes_nan = false;
};

struct Model {
  std::string name;
  /// None for a model that cannot be checked.
  std::vector<ModelInput> inputs;
  bool has_gradient = false;
  /// Whether a batch may be padded past its longest sequence.
  bool takes_spare_width = true;
  /// A batch of more than three sequences is to have at most so many frames, so that a large model stays
  /// quick.
  std::int64_t frames_per_batch = 0;
  /// Sentences on what the user has to mend, and on what is not checked for another reason.
  std::vector<std::string> complaints;
  std::vector<std::string> notes;
};

/// The largest difference in a frame or a layer.
struct Difference {
  std::string at;
  double size = 0;
};

/// How a model's results for a batch differ from those for its sequences alone.
struct Breach {
  /// "result", "shape", "repeat", "causal", "parameter-gradient", "input-gradient" or "padding-gradient".
  std::string check;
  std::string detail;
  /// The submodule that first goes wrong, then those that still do when all before them are put right.
  std::vector<Place> layers;
  /// How many calls of submodules had ended before that first one did.
  std::int64_t calls_before = 0;
  std::vector<Difference> by_frame;
  /// As a share of the layer's largest value.
  std::vector<Difference> by_layer;
  /// The first of the `layers` was moved there, as the first that is right on the base.
  bool is_behind_old = false;
};

struct ModelCheck {
  std::int64_t elements = 0;
  /// Those that are not finite, alone as in the batch.
  std::int64_t elements_unspecified = 0;
  std::optional<Breach> breach;
};

}  // namespace dimfuzz
