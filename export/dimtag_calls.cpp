#include "export/dimtag_calls.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

#include "export/cpp_terms.hpp"

namespace dimfuzz::cpp {
namespace {

using Patterns = std::map<std::string, std::string, std::less<>>;

/// `ops` are apart by spaces. In the pattern, `@` is the function of the op's name.
void spell(Patterns& patterns, std::string_view ops, const std::string& pattern) {
  for (const auto op : std::views::split(ops, ' ')) patterns.emplace(std::string_view(op), pattern);
}

void spell_arithmetic(Patterns& p) {
  spell(p, "dim_add", "$a + $b");
  spell(p, "dim_sub dim_sub_left", "$a - $b");
  spell(p, "dim_mul", "$a * $b");
  spell(p, "dim_div_right dim_div_left", "$a / $b");
  spell(p, "dim_ceildiv_left", "dt::dim_ceildiv($a, $b)");
  spell(p, "combine", "@($a, $kind:combination, $b, [allow_broadcast_all_sources dim_order])");
  spell(p, "compare", "@($a, $kind:Comparison, $b, [allow_broadcast_all_sources dim_order])");
  spell(p, "combine_bc", "@($a, $kind:combination, $b, $dim_order)");
  spell(p, "compare_bc", "@($a, $kind:Comparison, $b, $dim_order)");
  spell(p, "clip_by_value",
        "@($x, $clip_value_min:optional, $clip_value_max:optional, [allow_broadcast_all_sources])");
  spell(p, "swish", "dt::silu($a)");
  spell(p, "safe_log", "@($a, $eps)");
  spell(p, "gating", "@($x, [axis gate_func:function act_func:function out_dim])");
  spell(p, "full fill constant", "dt::full($dims, $fill_value, [dtype sparse_dim feature_dim])");
}

void spell_along_axes(Patterns& p) {
  spell(p,
        "reduce_sum reduce_mean reduce_max reduce_min reduce_any reduce_all reduce_logsumexp "
        "reduce_logmeanexp reduce_argmax reduce_argmin",
        "@($source, [axes=axis use_mask])");
  spell(p, "reduce", "@($source, $mode:ReduceMode, [axes=axis use_mask])");
  spell(p, "reduce_out", "@($source, $mode:ReduceMode, [num_pieces out_dim])");
  spell(p, "cumsum", "@($source, $spatial_dim)");
  spell(p, "matmul", "@($a, $b, [axes=reduce use_mask])");
  spell(p, "moments", "@($x, [axes=axis use_mask correction])");
  spell(p, "normalize", "@($a, [axes=axis epsilon])");
  spell(p, "sort", "@($source, [axis descending])");
  spell(p, "top_k", "@($source, [axes=axis k k_dim])");
  spell(p, "search_sorted", "@($sorted_seq, $values, [axis side:SearchSide out_dtype])");
}

void spell_moves(Patterns& p) {
  spell(p, "pad", "@($source, [axes padding out_dims mode:PadMode value handle_dynamic_dims])");
  spell(p, "stack", "@($sources, $out_dim)");
  spell(p, "unstack", "@($source, $axis)");
  spell(p, "window",
        "@($source, [spatial_dim window_dim window_right window_left padding:WindowPadding pad_value stride "
        "use_mask])");
  spell(
      p, "scatter",
      "@($source, [indices indices_dims=indices_dim mode:ScatterMode fill_value out_dims=out_dim use_mask])");
  spell(p, "masked_scatter", "@($source, [mask dims in_dim backup])");
  spell(p, "range_over_dim", "@($dim, $dtype)");
  spell(p, "range_over_merged_dims", "@($dims, $dtype)");
  spell(p, "num_elements_of_shape", "@($dims, $use_mask)");
  spell(p, "copy_masked", "@($source, $mask_value, $dims)");
  spell(p, "gather_nested", "@($s, $indices)");
  spell(p, "masked_scatter_nested", "@($s, [backup mask dims in_dim dim_map=masked_select_dim_map])");
  spell(p, "scan",
        "@($xs, {.spatial_dim = $spatial_dim, .initial = $initial, .body = [](const auto& state, const auto& "
        "x) "
        "{ return dt::combine(state, $body:combination, x); }})");
}

void spell_windows_and_losses(Patterns& p) {
  const std::string operands =
      "@($source, [in_dim out_dim in_spatial_dims out_spatial_dims filter filter_size bias], ";
  spell(p, "conv", operands + "[padding:NamedPadding strides dilation_rate groups])");
  spell(p, "transposed_conv",
        operands + "[padding:NamedPadding remove_padding output_padding:optionals strides])");
  const std::string window = " pool_size padding:NamedPadding dilation_rate strides";
  const std::string one =
      "in_spatial_dims=in_spatial_dim:dims out_spatial_dims=out_spatial_dim:dims" + window;
  const std::string several = "in_spatial_dims out_spatial_dims" + window;
  spell(p, "pool", "@($source, [mode:PoolMode " + several + " nd])");
  spell(p, "pool2d pool3d", "dt::pool($source, [mode:PoolMode " + several + "])");
  spell(p, "max_pool", "dt::pool($source, [" + several + "])");
  spell(p, "pool1d", "dt::pool($source, [mode:PoolMode " + one + "])");
  spell(p, "max_pool1d", "dt::pool($source, [" + one + "])");
  spell(p, "calc_conv_out_length", "@($in_length, [filter_size stride padding:NamedPadding dilation_rate])");
  spell(p, "calc_transposed_conv_out_length",
        "@($in_length, [filter_size padding:NamedPadding output_padding stride dilation_rate])");
  spell(p, "stft",
        "@($x, [in_spatial_dim frame_step frame_length fft_length window_use_frame_length align_window_left "
        "window_enforce_even out_spatial_dim out_dim])");
  spell(p, "cross_entropy", "@($estimated, [target axis estimated_type:EstimatedType])");
  spell(p, "label_smoothing", "@($prob, $smoothing, $axis)");
  spell(p, "ctc_loss",
        "@($logits, [targets input_spatial_dim targets_spatial_dim blank_index logits_normalized max_approx "
        "label_loop])");
  spell(p, "edit_distance", "@({$a, $a_spatial_dim}, {$b, $b_spatial_dim}, $dtype)");
  spell(p, "dot_attention", "@($query, $keys, $values, [key_dim axis causal_query_spatial_dim scale])");
}

void spell_modules(Patterns& p) {
  spell(p, "Linear LSTM", "@($in_dim, $out_dim, [with_bias])");
  spell(p, "Embedding", "@($in_dim, $out_dim)");
  spell(p, "LayerNorm RMSNorm", "@($in_dim, [eps with_bias])");
  spell(p, "BatchNorm", "@($in_dim, [affine eps track_running_stats use_mask])");
  const std::string heads = "[key_dim_total value_dim_total num_heads proj_dim with_bias]";
  spell(p, "CrossAttention", "@($encoder_dim, $query_in_dim, " + heads + ")");
  for (const std::string base : {"SelfAttention", "CausalSelfAttention"}) {
    const std::string call = fmt::format("dt::{}($in_dim, {}", base, heads);
    spell(p, base, call + ")");
    spell(p, "RotaryPos" + base, call + ", dt::RotaryPositions{})");
    spell(p, "RelPos" + base,
          call +
              ", dt::RelativePositions[with_linear_pos with_pos_bias learnable_pos_emb "
              "learnable_pos_emb_clipping separate_pos_emb_per_head])");
  }
  const auto transformer = [](std::string_view ff, std::string_view input_embedding) {
    return fmt::format(
        "@({{.vocab_dim = $vocab_dim, .model_dim = $model_dim, .num_layers = $num_layers, "
        ".num_heads = $num_heads, .ff = [gated=ff:gated{}], .norm = $norm:NormKind, "
        ".positions = $self_att:positions, .input_embedding = {}, .embed_dim = $embed_dim, "
        ".input_embedding_scale = $input_embedding_scale, .pos_enc = $pos_enc:given}}",
        ff, input_embedding);
  };
  spell(p, "TransformerEncoder", transformer("", "$input_embedding:given") + ")");
  spell(p, "TransformerDecoder",
        transformer(" ff_dim activation=ff_activation:function", "$input_embedding") +
            ", [encoder_dim share_embedding logits_with_bias])");
  spell(p, "initial_state", "$module.initial_state($batch_dims)");
  spell(p, "transform_encoder", "$module.transform_encoder($encoder, $axis)");
}

const Patterns& patterns() {
  static const Patterns table = [] {
    Patterns p;
    for (const auto family :
         {spell_arithmetic, spell_along_axes, spell_moves, spell_windows_and_losses, spell_modules})
      family(p);
    return p;
  }();
  return table;
}

/// An op without a pattern takes its positional arguments, and then its keywords as options.
std::string usual_pattern(const OpSchema& schema) {
  std::vector<std::string> parts;
  for (const Parameter& parameter : schema.parameters | std::views::take(schema.positional))
    parts.push_back(fmt::format("${}", parameter.name));
  const auto keywords =
      schema.parameters | std::views::drop(schema.positional) | std::views::transform(&Parameter::name);
  if (!keywords.empty()) parts.push_back(fmt::format("[{}]", fmt::join(keywords, " ")));
  return fmt::format("@({})", fmt::join(parts, ", "));
}

const PlannedStep& maker_of(const Term& name, const TestPlan& plan) {
  return *std::ranges::find_if(plan.statements, [&](const PlannedStep& statement) {
    return std::ranges::contains(statement.step.results, name.as<Name>().text);
  });
}

bool is_tensor(const Term& term, const TestPlan& plan) {
  if (!term.is<Name>()) return false;
  const PlannedStep& maker = maker_of(term, plan);
  const auto name = std::ranges::find(maker.step.results, term.as<Name>().text);
  return maker.results.at(name - maker.step.results.begin()).kind == Kind::tensor;
}

std::string call_pattern(const std::string& class_name) {
  if (class_name == "LSTM") return "$module($source, $spatial_dim, $state)";
  if (class_name.contains("Causal")) return "$module($source, $axis, $state)";
  if (class_name.ends_with("SelfAttention")) return "$module($source, $axis)";
  if (class_name == "CrossAttention") return "$module($source, $encoder)";
  if (class_name == "TransformerEncoder") return "$module($source, $spatial_dim)";
  if (class_name == "ConformerEncoder") return "$module($source, $in_spatial_dim)";
  if (class_name == "TransformerDecoder")
    return "$module($source, [spatial_dim state encoder output_only_last_frame])";
  return "$module($source)";
}

std::string conformer_pattern(const Step& step) {
  return fmt::format(
      "@({{.in_dim = $in_dim, .out_dim = $out_dim, .num_layers = $num_layers, .num_heads = $num_heads, {}"
      ".input_embedding_scale = $input_embedding_scale, .pos_enc = $pos_enc:given, "
      ".ff = [ff_dim activation=ff_activation:function], .conv_kernel_size = $conv_kernel_size, "
      ".conv_norm = $conv_norm:NormKind, .positions = $self_att:positions}})",
      step["input_layer"].is<None>() ? "" : ".input_layer = $input_layer:subsampling, ");
}

std::string scatter_pattern(const Step& step) {
  const std::string mode = step.op.substr(step.op.find('_') + 1);
  return fmt::format(
      "dt::scatter($source, {{.indices = $indices, .indices_dims = $indices_dim:dims, "
      ".mode = dt::ScatterMode::{}, .fill_value = ${}, .out_dims = $out_dim:dims}})",
      mode, mode == "argmax" ? "invalid_idx" : "fill_value");
}

std::string pattern_of(const Step& step, const TestPlan& plan) {
  if (step.op == "dim") return "dt::Dim($size, [name kind:DimKind])";
  if (step.op == "call") return call_pattern(maker_of(step["module"], plan).step.op);
  if (step.op == "ConformerEncoder") return conformer_pattern(step);
  if (step.op.starts_with("scatter_")) return scatter_pattern(step);
  if (step.op == "mask_nested" && is_tensor(step["mask_value"], plan))
    return "@($s, [mask mask_value:plain allow_dim_extension])";
  const auto found = patterns().find(step.op);
  return found != patterns().end() ? found->second : usual_pattern(schema_of(step.op));
}

/// A length comes as a dim, a tensor or an int, and a case has no int results.
std::string as_length(const std::string& call, const PlannedStep& statement) {
  const Step& step = statement.step;
  if (statement.results.front().kind == Kind::dim) return fmt::format("std::get<dt::Dim>({})", call);
  if (step["in_length"].is<Name>() || step["filter_size"].is<Name>())
    return fmt::format("std::get<dt::Tensor>({})", call);
  return fmt::format("dt::full({{}}, std::get<std::int64_t>({}), {{.dtype = at::kLong}})", call);
}

}  // namespace

std::string call_of(const PlannedStep& statement, const TestPlan& plan) {
  Step step = statement.step;
  if (step.op == "dim" && step["name"].is<None>()) step.set("name", {step.results.front()});
  std::string pattern = pattern_of(step, plan);
  if (pattern.starts_with('@')) pattern.replace(0, 1, "dt::" + step.op);
  const std::string call = filled(pattern, step);
  return step.op.starts_with("calc_") && !statement.is_refused ? as_length(call, statement) : call;
}

}  // namespace dimfuzz::cpp
