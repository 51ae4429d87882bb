// Losses and distances. Labels are an int tensor with a `sparse_dim`.
#pragma once

#include <cstdint>
#include <optional>

#include "dimtag/tensor.hpp"

namespace dimtag {

enum class EstimatedType { logits, log_probs, probs };

struct CrossEntropyOptions {
  /// Labels in `axis`, or a weight for each class. Has no dim that the estimate lacks.
  Tensor target;
  Dim axis;
  EstimatedType estimated_type = EstimatedType::logits;
};

/// Minus the sum over the classes of the target times the log-probability.
Tensor cross_entropy(const Tensor& estimated, const CrossEntropyOptions& options);

/// Takes `smoothing` of each class's probability and shares it among the others. Labels count as one-hot.
/// The axis defaults to the `sparse_dim` of labels, and else to the `feature_dim`.
Tensor label_smoothing(const Tensor& prob, const Operand& smoothing, std::optional<Dim> axis = {});

struct CtcOptions {
  /// Labels, none of which is the blank.
  Tensor targets;
  Dim input_spatial_dim;
  Dim targets_spatial_dim;
  std::int64_t blank_index = 0;
  /// The logits are log-probabilities as they are.
  bool logits_normalized = false;
  /// The likeliest alignment stands for all.
  bool max_approx = false;
  /// Turning this off gives each label exactly one frame.
  bool label_loop = true;
};

/// Minus the log of the summed probability of all alignments, or `inf` if there is none. The classes are the
/// `feature_dim` of the logits.
Tensor ctc_loss(const Tensor& logits, const CtcOptions& options);

struct CtcDecodeOptions {
  Dim in_spatial_dim;
  std::int64_t blank_index = 0;
  std::optional<Dim> out_spatial_dim;
  /// The classes without the blank, which must be the last. The labels' `sparse_dim`, if given.
  std::optional<Dim> target_dim;
  /// The classes with the blank. Defaults to the `feature_dim`.
  std::optional<Dim> wb_target_dim;
};

/// The best class of each frame as int32, with repeats collapsed and then blanks removed. Of several best
/// classes, the first wins.
TensorAndDim ctc_greedy_decode(const Tensor& logits, const CtcDecodeOptions& options);

/// The fewest insertions, deletions and substitutions that turn each int sequence of `a` into that of `b`.
Tensor edit_distance(const TensorAndDim& a, const TensorAndDim& b, DType dtype = at::kInt);

}  // namespace dimtag
