// A step's arguments as the reference's values.
#pragma once

#include <map>
#include <string>

#include "lang/case.hpp"
#include "lang/families.hpp"
#include "reference/value.hpp"

namespace dimfuzz::reference {

/// A dim was passed whose sizes must be those of `wanted`. Says enough for the caller to repair the call.
struct WrongSizes : Invalid {
  WrongSizes(Dim given, Dim wanted)
      : Invalid(fmt::format("dim {} does not have the sizes that this call needs", given)),
        given(std::move(given)),
        wanted(std::move(wanted)) {}
  Dim given;
  Dim wanted;
};

/// Throws WrongSizes.
void require_same_sizes(const Dim& given, const Dim& wanted);

class Call {
 public:
  Call(const Step& step, const Scope& scope) : step_(step), scope_(scope), schema_(find_schema(step.op)) {}

  [[nodiscard]] const Step& step() const { return step_; }
  [[nodiscard]] const Value& value(const Term& term) const;

  /// The argument or its default.
  const Term& operator[](std::string_view parameter) const;
  [[nodiscard]] bool has(std::string_view parameter) const { return !(*this)[parameter].is<None>(); }
  /// True for an explicit None too.
  [[nodiscard]] bool is_given(std::string_view parameter) const { return step_.find(parameter) != nullptr; }

  [[nodiscard]] bool is_tensor(const Term& term) const;
  [[nodiscard]] bool is_dim(const Term& term) const;
  [[nodiscard]] const Tensor& tensor(const Term& term) const { return std::get<Tensor>(value(term)); }
  [[nodiscard]] const Dim& dim(const Term& term) const { return std::get<Dim>(value(term)); }
  /// A tensor as it is, or a number as a tensor of this dtype.
  [[nodiscard]] Tensor operand(const Term& term, DType dtype) const;
  /// An int, dim or int tensor, as a dim of those sizes.
  [[nodiscard]] Dim amount(const Term& term) const;

  [[nodiscard]] const Tensor& tensor(std::string_view parameter) const { return tensor((*this)[parameter]); }
  [[nodiscard]] const Dim& dim(std::string_view parameter) const { return dim((*this)[parameter]); }
  [[nodiscard]] std::optional<Dim> optional_dim(std::string_view parameter) const;
  /// One dim, a list of distinct dims, or none.
  [[nodiscard]] Dims dims(std::string_view parameter) const;
  /// A bool tensor with no unspecified element.
  [[nodiscard]] const Tensor& mask(std::string_view parameter) const;
  [[nodiscard]] bool flag(std::string_view parameter, bool if_none = false) const;
  [[nodiscard]] DType dtype(std::string_view parameter, DType if_none = DType::float32) const;
  [[nodiscard]] const std::string& text(std::string_view parameter) const;
  [[nodiscard]] std::int64_t integer(std::string_view parameter) const {
    return (*this)[parameter].as<std::int64_t>();
  }
  [[nodiscard]] Number number(std::string_view parameter, DType dtype) const {
    return Number::of_term(dtype, (*this)[parameter]);
  }
  /// What a module, state or dim map holds.
  template <class Content>
  [[nodiscard]] const Content& content(std::string_view parameter) const {
    const auto* held = std::any_cast<Content>(&std::get<Handle>(value((*this)[parameter])).content);
    require(held != nullptr, "'{}' was made for another call", parameter);
    return *held;
  }

  /// The dim passed as `parameter`, which must have the sizes of `computed`; or else `computed`.
  [[nodiscard]] Dim out_dim(const Dim& computed, std::string_view parameter = "out_dim") const;

 private:
  const Step& step_;
  const Scope& scope_;
  /// Looked up once, since each default is read from it. Null for an unknown op.
  const OpSchema* schema_;
};

/// What each op means, by name. Every family's file adds its own.
using Meanings = std::map<std::string_view, std::function<Results(const Call&)>>;
void define_language(Meanings& ops);
#define DIMFUZZ_DECLARE(name) void define_##name(Meanings& ops);
DIMFUZZ_FAMILIES(DIMFUZZ_DECLARE)
#undef DIMFUZZ_DECLARE

/// Parts of a family that have files of their own. The family's function calls them.
void define_axes(Meanings& ops);
void define_scatters(Meanings& ops);
void define_pools(Meanings& ops);
void define_conv_lengths(Meanings& ops);

}  // namespace dimfuzz::reference
