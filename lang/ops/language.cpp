#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_language(Family family) {
  family.purpose = Purpose::statement;
  const auto storage = [](Parameter parameter) { return with_role(Role::storage, std::move(parameter)); };
  const Parameter strides =
      storage(one_of("strides", {"contiguous", "reversed", "gapped"}, Term{"contiguous"}));
  family
      .op("dim", {{"size", {natural, scalar_tensor, batched_tensor}}},
          {optional("name", {text}), one_of("kind", {"batch", "spatial", "feature"}, Term{})}, {Kind::dim})
      .takes_storage_options = true;
  family
      .op("tensor", {{"dims", {dims}}, {"dtype", {dtype}}, {"values", {values}}},
          {optional("sparse_dim", {dim}), optional("feature_dim", {dim}), toggle("requires_grad", false),
           storage(optional("order", {dims})), storage({"pad", {number}, Term{0}}), strides})
      .takes_storage_options = true;
  family.op("drop", {rest({"names", {any_name}})}, {}, {});
  family.op("collect", {}, {}, {});
  family.op("expect", {{"x", {tensor, dim}}, {"dims", {dims}}, {"values", {values}}},
            {optional("dtype", {dtype}), optional("sparse_dim", {dim}), optional("feature_dim", {dim}),
             optional("atol", {number})},
            {});
  family.op("expect_refusal", {}, {}, {});
  family.op(
      "sequences", {{"lengths", {ints}}},
      {optional("width", {positive}), storage(one_of("pad", {"declared", "junk", "nan"}, Term{"declared"})),
       strides, optional("cut", {positive}), optional("seeds", {ints})},
      {Kind::sequences});
  family.op("model", {{"name", {text}}, rest({"inputs", {sequences}})}, {toggle("gradient", false)}, {});
}

}  // namespace dimfuzz::ops
