#include <ranges>

#include "reference/ops/reduce.hpp"
#include "reference/ops/sliding.hpp"

namespace dimfuzz::reference {
namespace {

std::vector<Slide> slides_of(const Call& call, const Dims& ins) {
  const auto each = [&](std::string_view parameter) { return for_each_dim(call, parameter, ins.size()); };
  std::vector<Slide> slides;
  for (const auto& [in, size, stride, dilation, padding] :
       std::views::zip(ins, each("pool_size"), each(call.has("strides") ? "strides" : "pool_size"),
                       each("dilation_rate"), each("padding"))) {
    const Filter filter{bounded(size, 1), bounded(stride, 1), bounded(dilation, 1), padding};
    slides.push_back(slide_of(filter, in, Dim(filter.size)));
  }
  return slides;
}

/// `count` is the number of spatial dims that the op's name fixes.
Results pool(const Call& call, std::optional<std::int64_t> count) {
  const Tensor& x = call.tensor("source");
  const Dims ins = call.dims(count == 1 ? "in_spatial_dim" : "in_spatial_dims");
  const Windows windows(call, x, slides_of(call, ins), count == 1 ? "out_spatial_dim" : "out_spatial_dims");
  if (call.is_given("nd") && call.has("nd")) count = call.integer("nd");
  require(!count || count == std::ssize(ins), "the call does not take {} spatial dims", ins.size());
  const std::string mode = call.is_given("mode") ? call.text("mode") : "max";
  const Dims rows = x.dims() - ins;

  Results results{tabulate(windows.type(), [&](const Point& at) {
    std::vector<Number> elements;
    windows.for_each_tap(at, at.only(rows), [&](const Point&, const std::optional<Number>& element) {
      if (element) elements.push_back(*element);
    });
    return mode == "avg" ? mean(x.dtype(), elements) : largest(x.dtype(), elements);
  })};
  results.append_range(windows.outs());
  return results;
}

}  // namespace

void define_pools(Meanings& ops) {
  ops["pool"] = ops["max_pool"] = [](const Call& call) { return pool(call, std::nullopt); };
  ops["pool1d"] = ops["max_pool1d"] = [](const Call& call) { return pool(call, 1); };
  ops["pool2d"] = [](const Call& call) { return pool(call, 2); };
  ops["pool3d"] = [](const Call& call) { return pool(call, 3); };
}

}  // namespace dimfuzz::reference
