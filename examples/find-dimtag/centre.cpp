// Takes each sequence's own mean off it, whatever the padding holds.
#include <ATen/ops/tensor.h>

#include <iostream>

#include "dimtag/dimtag.hpp"

int main() {
  using namespace dimtag;
  const Dim batch(2, {.name = "batch"});
  const Dim time(Tensor(at::tensor({3, 1}), {batch}), {.name = "time"});
  const Tensor x(at::tensor({1.0, 2.0, 3.0, 4.0, 99.0, 99.0}).view({2, 3}), {batch, time});

  const Tensor centred = x - reduce_mean(x, {.axes = {time}});
  const at::Tensor packed = pack_padded(centred, {.dims = {batch, time}}).tensor.raw();
  for (const at::Tensor& element : packed.unbind()) std::cout << element.item<double>() << ' ';
}
