// The chances and sizes of the generator, for tuning in one place. A recipe still lists the values to draw
// for its own op.
#pragma once

#include <array>
#include <cstdint>
#include "lang/dtype.hpp"

namespace dimfuzz {

/// A chance of one in so many.
struct OneIn {
  constexpr explicit OneIn(std::int64_t count) : count(count) {}
  std::int64_t count;
};

struct Odds {
  // A recipe picks from this scale for the variants of its own op.
  OneIn always{1};
  OneIn evenly{2};
  OneIn often{3};
  OneIn sometimes{4};
  OneIn occasionally{6};
  OneIn seldom{8};
  OneIn rarely{12};
  OneIn very_rarely{32};

  // What a case may hold. Each has only some traits, so that no common one crowds out the rest.
  OneIn trait{2};
  OneIn no_storage_option{4};
  OneIn log_space{4};
  OneIn large_size{128};
  OneIn long_program{128};
  /// Gradients cost several times what values do.
  OneIn gradients{3};
  /// Half floats have wide bounds, which would hide small errors from the other cases.
  OneIn half{6};
  OneIn ends_entry_by_entry{16};
  std::int64_t max_entries = 3;
  OneIn ends_with_invalid_call{8};

  /// With libFuzzer, in place of a mutation.
  OneIn fresh_input{2};

  // Which call comes next.
  std::int64_t max_calls = 10;
  std::int64_t long_program_factor = 6;
  std::int64_t tries_per_call = 4;
  /// An op's weight is the number of forms of its parameters, within these. Past a dozen, most are options
  /// that few kernels see.
  std::size_t least_op_weight = 3;
  std::size_t greatest_op_weight = 12;
  /// A costly op is mostly made of other ops. Its weight is the root of this over its cost.
  double costly_op_budget = 2.5;
  /// Of five calls, so many take an op that the case has not drawn yet.
  std::int64_t new_ops_in_five = 2;
  OneIn earlier_op{4};
  /// In a run that is aimed at some ops. Others make inputs that no literal can be, such as a computed dim.
  OneIn op_outside_focus{6};
  OneIn repeat_after_drop{3};
  OneIn flood_in_place_of_repeat{128};
  /// Libraries cache what they compute from dims alone.
  OneIn repeat_call_on_dims{2};
  OneIn no_gradient_after_call{3};

  // The arguments of a call.
  OneIn optional_argument{2};
  OneIn optional_flag{3};
  /// Without its mask, an op leaves much unspecified.
  OneIn masking_flag{6};
  /// Else it takes the parameter's first form, which is the usual one.
  OneIn any_form{2};
  OneIn operand_with_more_dims{6};
  OneIn operand_with_fewer_dims{2};
  OneIn no_axes{16};
  /// A call with so many unspecified elements checks little, so it is mostly drawn again.
  std::int64_t many_unspecified = 16;
  OneIn keep_call_with_many_unspecified{2};

  // Inputs, in a case that has the trait. Small tensors show most bugs that large ones do, and many more of
  // them fit in a second.
  std::int64_t max_literal_elements = 150;
  std::int64_t max_result_elements = 600;
  /// By how much those two grow in a case with a large size.
  std::int64_t large_factor = 16;
  std::array<std::int64_t, 10> sizes{2, 3, 2, 3, 1, 4, 1, 2, 3, 5};
  /// Kernels change their ways at these, or one above.
  std::array<std::int64_t, 5> large_sizes{8, 16, 32, 64, 128};
  std::array<std::int64_t, 7> ranks{2, 1, 2, 3, 3, 0, 4};
  std::array<std::int64_t, 4> ranks_if_ragged_only{3, 2, 3, 4};
  /// Of a size that an op has computed, or that lies in the padding of a tensor of sizes.
  std::int64_t max_size = 6;
  std::array<DType, 6> dtypes{DType::float32, DType::int32,   DType::float32,
                              DType::int64,   DType::float64, DType::boolean};
  std::array<DType, 4> more_dtypes_for_gradients{DType::float32, DType::float32, DType::float64,
                                                 DType::float32};
  /// In a case with half floats, these are drawn beside the others.
  std::array<DType, 8> half_dtypes{DType::bfloat16, DType::float16, DType::bfloat16, DType::float16,
                                   DType::bfloat16, DType::float16, DType::bfloat16, DType::float16};
  /// A half tensor has small elements among some that are large enough to absorb them in a sum.
  OneIn absorbing_elements{4};
  /// For a bool tensor.
  std::array<std::int64_t, 7> true_in_four{2, 2, 2, 1, 3, 0, 4};
  OneIn size_zero{6};
  OneIn all_sizes_zero{12};
  OneIn new_dim_is_not_ragged{3};
  OneIn dim_without_its_rows{8};
  OneIn nonfinite_elements{3};
  /// The batch entries of a float tensor are scaled or shifted, each by one of these.
  OneIn unequal_entries{4};
  std::array<double, 6> magnitudes{1e-4, 100, 1e4, 1e6, 1e9, 1e12};
  OneIn padding_stays_zero{4};
  OneIn other_strides{3};
  OneIn storage_option{2};
  /// In place of an earlier tensor that would fit.
  OneIn new_literal{4};

  // The batch of a model.
  /// How far the width may lie above the shortest length. Long batches cost most, so they are drawn least.
  std::array<std::int64_t, 24> width_spans{4,  4,  8,  8,  8,  12, 12, 16,  16,  16,  24,  24,
                                           32, 32, 48, 48, 72, 72, 72, 136, 136, 264, 520, INT32_MAX};
  /// A model with a long shortest length subsamples, so its spans are mostly in this fraction of that length.
  std::int64_t span_units_per_min_length = 8;
  /// Windows, chunks and tables end at powers of two, and at these.
  std::array<std::int64_t, 6> block_sizes{3, 5, 8, 10, 16, 50};
  OneIn round_width{3};
  OneIn spare_width{5};
  OneIn equal_lengths{12};
  /// Each further sequence tries a pair of length and width for about one call of the model.
  std::array<std::int64_t, 16> batch_sizes{1, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 6, 6, 7, 8, 9};
  OneIn large_batch{64};
  std::int64_t max_batch_size = 40;
  /// From this span on, a batch has two or three sequences and no gradient.
  std::int64_t long_span = 136;
  OneIn junk_in_padding{3};
  OneIn model_strides{8};
  OneIn model_gradient{6};
  /// A model is large if its batches hold fewer than so many of its shortest sequences.
  std::int64_t large_model_batch = 512;
  OneIn requested_check{4};
  /// One of so many cases belongs to the sweep, which tries each pair of length and width up to `sweep_span`.
  std::int64_t cases_per_sweep_case = 3;
  std::int64_t sweep_span = 80;
  std::int64_t sweep_units_per_min_length = 32;
};

inline constexpr Odds odds;
static_assert(std::ranges::all_of(all_dtypes,
                                  [](DType dtype) {
                                    return std::ranges::contains(odds.dtypes, dtype) ||
                                           std::ranges::contains(odds.half_dtypes, dtype);
                                  }),
              "a dtype is never drawn");

}  // namespace dimfuzz
