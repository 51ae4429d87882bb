#include "generate/call.hpp"

#include <algorithm>

#include "reference/evaluate.hpp"
#include "reference/values.hpp"

namespace dimfuzz {

using namespace reference;

namespace {

const Recipes& recipes() {
  static const Recipes table = [] {
    Recipes recipes;
#define DIMFUZZ_ADD(name) name##_recipes(recipes);
    DIMFUZZ_FAMILIES(DIMFUZZ_ADD)
#undef DIMFUZZ_ADD
    return recipes;
  }();
  return table;
}

bool leaves_much_open(const Results& results) {
  const auto* tensor = results.empty() ? nullptr : std::get_if<Tensor>(&results.front());
  return tensor != nullptr && tensor->element_count() - tensor->specified_count() >= odds.many_unspecified;
}

}  // namespace

const Term& CallDraft::operator[](std::string_view parameter) {
  decide(schema_[parameter]);
  return step_[parameter];
}

void CallDraft::set(std::string_view parameter, Term term) {
  decided_.insert(parameter);
  step_.set(parameter, std::move(term));
}

void CallDraft::omit(std::string_view parameter) {
  decided_.insert(parameter);
  step_.erase(parameter);
}

const Operand& CallDraft::main_operand() {
  if (main_operand_) return *main_operand_;
  const auto& parameters = schema_.parameters;
  const auto data =
      std::ranges::find_if(parameters, [](const Parameter& p) { return p.takes(Form::tensor); });
  const auto takes_axis = [](const Parameter& p) { return p.takes(Form::axis) || p.takes(Form::axes); };
  const bool is_pointwise = schema_.purpose == Purpose::pointwise;
  const std::int64_t min_rank = is_pointwise && std::ranges::none_of(parameters, takes_axis) ? 0 : 1;
  const DTypes dtypes = dtypes_.value_or(data == parameters.end() ? DTypes::any : data->dtypes);
  return main_operand_.emplace(draw_tensor(draft, dtypes, min_rank));
}

void CallDraft::set_main_operand(std::string_view parameter, const Operand& operand) {
  main_operand_ = operand;
  is_main_operand_placed_ = true;
  set(parameter, operand.name);
}

Dims CallDraft::rows() { return main_operand().dims() - axes_; }

Dim CallDraft::take_axis() {
  require(!rows().empty(), "no dim is left");
  // Most ops on a dim that others depend on leave little specified.
  Dims free = free_dims(rows());
  if (std::ranges::any_of(free, &Dim::is_ragged) && draft.uses(Habit::sequences))
    std::erase_if(free, std::not_fn(&Dim::is_ragged));
  return axes_.emplace_back(draft.choices.pick(draft.choices.happens(odds.sometimes) ? rows() : free));
}

Dims CallDraft::take_axes() {
  if (draft.uses(Trait::empty, odds.no_axes)) return {};
  Dims axes{take_axis()};
  while (!rows().empty() && !draft.choices.happens(odds.evenly)) axes.push_back(take_axis());
  return draft.choices.shuffled(axes);
}

Term CallDraft::draw_operand(DType dtype) {
  if (draft.storage().is_ragged_only) {
    // Dense operands broadcast by code of their own, so they come in every shape and on either side.
    if (std::ranges::none_of(main_operand().dims(), &Dim::is_ragged))
      return draw_tensor_over(draft, draw_superset(draft, rows(), 1), dtype).name;
    Dims dense = rows();
    std::erase_if(dense,
                  [&](const Dim& dim) { return dim.is_ragged() || draft.choices.happens(odds.evenly); });
    if (draft.choices.happens(odds.evenly)) return draw_tensor_over(draft, dense, dtype).name;
  }
  const Dims dims = draft.choices.happens(odds.operand_with_more_dims)    ? draw_superset(draft, rows(), 1)
                    : draft.choices.happens(odds.operand_with_fewer_dims) ? draw_subset(draft, rows())
                                                                          : rows();
  return draw_tensor_over(draft, dims, dtype).name;
}

Term CallDraft::draw(Form form, std::string_view name) {
  const Parameter& parameter = schema_[name];
  Choices& choices = draft.choices;
  switch (form) {
    case Form::tensor:
      return std::exchange(is_main_operand_placed_, true) ? draw_operand(main_operand().value.dtype())
                                                          : main_operand().name;
    case Form::number:
      return draw_number(draft, main_operand().value.dtype());
    case Form::natural:
      return {choices.pick({1, 2, 0, 1, 2, 3, 5})};
    case Form::positive:
      return {choices.pick({2, 1, 2, 3})};
    case Form::fraction:
      return {choices.happens(odds.rarely) ? 1.0 : choices.pick({0.5, 0.1, 0.25, 0.9, 0.0})};
    case Form::none:
      return {};
    case Form::negative:
      return {-choices.pick({1, 2, 1, 3, 5})};
    case Form::real:
      return choices.pick<Term>({{100}, {2.5}, {1e4}, {0.5}});
    case Form::scalar_tensor:
      return draw_sizes(draft, {}).name;
    case Form::batched_tensor:
      return draw_sizes(draft, draw_subset(draft, rows())).name;
    case Form::mask:
      return draw_operand(DType::boolean);
    case Form::dim:
      return name_of(draw_dim(draft));
    case Form::dims:
      return names_of(choices.some_of(draw_superset(draft, {}, choices.between(1, 3))));
    case Form::axis:
      return name_of(take_axis());
    case Form::axes:
      return names_of(take_axes());
    case Form::single_step:
      return named(std::string(single_step_name));
    case Form::flag:
      return {choices.happens(odds.evenly)};
    case Form::dtype:
      return {std::string(name_of(draw_dtype(draft, parameter.dtypes)))};
    case Form::choice:
      return {std::string(choices.pick(parameter.choices))};
    default:
      throw std::logic_error(fmt::format("'{}' of {} needs a recipe", name, schema_.name));
  }
}

void CallDraft::decide(const Parameter& parameter) {
  if (parameter.role == Role::result_dims || !decided_.insert(parameter.name).second) return;
  Choices& choices = draft.choices;
  const auto any_form = [&] {
    return draw(choices.happens(odds.any_form) ? choices.pick(parameter.forms) : parameter.forms.front(),
                parameter.name);
  };
  const OneIn is_given = parameter.role == Role::masking ? odds.masking_flag
                         : parameter.takes(Form::flag)   ? odds.optional_flag
                                                         : odds.optional_argument;
  if (parameter.is_rest) {
    Term::List items;
    while (choices.happens(odds.sometimes)) items.push_back(any_form());
    if (!items.empty()) step_.set(parameter.name, {items});
  } else if (!parameter.fallback || choices.happens(is_given)) {
    step_.set(parameter.name, any_form());
  }
}

Dims CallDraft::result_dims() const {
  Dims dims;
  for (const Value& result : evaluate(step_, draft.scope())) {
    if (const auto* dim = std::get_if<Dim>(&result)) dims.push_back(*dim);
  }
  return dims;
}

void CallDraft::draw_out_dims() {
  const auto parameter = std::ranges::find_if(schema_.parameters, [&](const Parameter& p) {
    return p.role == Role::result_dims && !decided_.contains(p.name);
  });
  if (parameter == schema_.parameters.end() || !draft.uses(Habit::out_dim)) return;
  Dims twins;
  for (const Dim& dim : result_dims()) twins.push_back(draw_twin(draft, dim));
  if (twins.empty()) return;
  step_.set(parameter->name, parameter->takes(Form::dims) ? names_of(twins) : name_of(twins.front()));
}

Results CallDraft::add() {
  for (const Parameter& parameter : schema_.parameters) decide(parameter);
  draw_out_dims();
  is_added_ = true;
  Results results = draft.add(step_);
  require(!leaves_much_open(results) || draft.choices.happens(odds.keep_call_with_many_unspecified),
          "little of the result can be checked");
  return results;
}

void add_call(Draft& draft, const OpSchema& schema) {
  CallDraft call(draft, schema);
  if (const auto recipe = recipes().find(schema.name); recipe != recipes().end()) recipe->second(call);
  if (!call.is_added()) call.add();
}

}  // namespace dimfuzz
