#include <fmt/ranges.h>

#include "reference/call.hpp"

namespace dimfuzz::reference {
namespace {

Results filled(const Type& type, const Number& value) {
  return {tabulate(type, [&](const Point&) { return value; })};
}

Type type_given(const Call& call, DType dtype) {
  Type type{call.dims("dims"), dtype, call.optional_dim("sparse_dim"), call.optional_dim("feature_dim")};
  require(!type.sparse_dim || !is_float(dtype), "a float tensor has no sparse_dim");
  require(!type.sparse_dim || !type.feature_dim, "a sparse tensor has no feature_dim");
  require<MissingDim>(!type.feature_dim || contains(type.dims, *type.feature_dim),
                      "feature_dim must be among {}", type.dims);
  return type;
}

DType dtype_as_written(const Term& number) {
  if (number.is<bool>()) return DType::boolean;
  return number.is<double>() ? DType::float32 : DType::int32;
}

DType dtype_given(const Call& call, DType otherwise) {
  return call.dtype("dtype", call.has("like") ? call.tensor("like").dtype() : otherwise);
}

Results full(const Call& call) {
  const Term& given = call["fill_value"];
  const DType dtype =
      dtype_given(call, call.is_tensor(given) ? call.tensor(given).dtype() : dtype_as_written(given));
  const Tensor value = call.operand(given, dtype);
  require(value.dims().empty(), "'fill_value' varies over {}", value.dims());
  const Number converted = value[Point()].to(dtype);
  require(converted.specified() || value.dtype() == dtype, "'fill_value' may not fit {}", name_of(dtype));
  return filled(type_given(call, dtype), converted);
}

}  // namespace

void define_fill(Meanings& ops) {
  ops["full"] = ops["fill"] = ops["constant"] = full;
  for (const auto& [name, value] : {std::pair{"zeros", 0}, {"ones", 1}}) {
    ops[name] = [value](const Call& call) {
      const DType dtype = dtype_given(call, DType::float32);
      return filled(type_given(call, dtype), Number::of_int(dtype, value));
    };
  }
  for (const auto& [name, value] : {std::pair{"zeros_like", 0}, {"ones_like", 1}}) {
    ops[name] = [value](const Call& call) {
      const Type& type = call.tensor("other").type();
      return filled(type, Number::of_int(type.dtype, value));
    };
  }
}

}  // namespace dimfuzz::reference
