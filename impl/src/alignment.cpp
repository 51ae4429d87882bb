#include "dimtag/alignment.hpp"

#include "dimtag/index.hpp"
#include "dimtag/sequence.hpp"
#include "fail.hpp"
#include "ints.hpp"
#include "layout.hpp"
#include "operands.hpp"

namespace dimtag {
namespace {

/// Each label has `states_per_label` cells, of which the last is for the blanks after it.
TensorAndDim durations(const Tensor& path, const DurationOptions& options, std::int64_t states_per_label) {
  const Dim& time = options.path_spatial_dim;
  require_dtype(path, Takes::ints, "a path");
  require_axes(path, chained(time.dependencies(), {time}));
  const Dims rows = without(path.dims(), {time});
  const Dims dims = chained(rows, {time});
  const Tensor ones(path.raw().new_ones(shape_of(dims), at::kInt), dims);

  const at::Tensor frames = with_padding(path, dims, options.blank_index);
  const at::Tensor is_label = frames.ne(options.blank_index);
  const bool labels_last = states_per_label > 1;
  at::Tensor starts = is_label;
  if (labels_last) {
    const Tensor before = shift_right(Tensor(frames, dims), {.axis = time, .pad_value = options.blank_index});
    starts = is_label.logical_and(frames.ne(before.raw_as(dims)));
  }
  const Ints labels = Ints::of(Tensor(starts.sum(-1), rows));
  if (options.targets_spatial_dim) require_same_sizes(*options.targets_spatial_dim, labels.to_dim("labels"));

  const Dim dim = (labels * states_per_label + 1).to_dim(time.name() + ":states");
  const at::Tensor blank_states = starts.cumsum(-1).mul(states_per_label);
  const Tensor states(labels_last ? blank_states.sub(is_label.to(at::kLong)) : blank_states, dims);
  const Tensor counted = labels_last ? ones : Tensor(is_label.logical_not().to(at::kInt), dims);
  return with_out_dim(scatter(counted, {.indices = states, .indices_dims = {time}, .out_dims = Dims{dim}}),
                      dim, options.out_spatial_dim);
}

}  // namespace

TensorAndDim ctc_durations_from_path(const Tensor& path, const DurationOptions& options) {
  return durations(path, options, 2);
}

TensorAndDim ctc_blank_durations_from_path(const Tensor& path, const DurationOptions& options) {
  return durations(path, options, 1);
}

}  // namespace dimtag
