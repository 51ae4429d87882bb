#include "lang/ops/family.hpp"

namespace dimfuzz::ops {

void declare_packing(Family family) {
  family.op("masked_select", {operand("tensor")}, {{"mask", {mask}}, {"dims", {dims}}, out_dim()},
            with_dim());
  family.op("masked_scatter", {operand("source"), optional("backup", {tensor})},
            {{"mask", {mask}}, {"dims", {dims}}, {"in_dim", {axis}}});
  family.op("pack_padded", {operand("source")},
            {{"dims", {axes}}, toggle("enforce_sorted", false), out_dim()}, with_dim());
  family.op("pad_packed", {operand("source")}, {{"in_dim", {axis}}, {"dims", {dims}}});
}

}  // namespace dimfuzz::ops
