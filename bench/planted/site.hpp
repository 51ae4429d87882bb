// The words in which faults are written.
#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "targets/impl/ops.hpp"

namespace dimfuzz::planted {

using RawChange = std::function<at::Tensor(const at::Tensor&)>;

/// One call of an op. A fault changes its arguments first, and then its results.
class Site {
 public:
  explicit Site(const impl::Call& call) : step(call.step()), scope_(call.scope()) {}

  Step step;

  [[nodiscard]] impl::Call call() const { return {step, scope_}; }
  [[nodiscard]] dimtag::Tensor tensor(std::string_view parameter) const { return call().tensor(parameter); }
  [[nodiscard]] dimtag::Dim dim(std::string_view parameter) const { return call().dim(parameter); }

  void pass(std::string_view parameter, impl::Value value);
  void change(std::string_view parameter, const RawChange& change);
  void scale_gradient(std::string_view parameter, double factor);
  /// Puts a static dim in the place of a single ragged one in `axis`, there and in these tensors.
  void forget_lengths(std::string_view axis, std::initializer_list<std::string_view> tensors);
  /// Takes the storage of a tensor for that of `order`, without a transpose.
  void misread(std::string_view parameter, const dimtag::Dims& order);
  /// Sorts a list of dims as a tensor stores them.
  void sort_as_stored(std::string_view parameter, const dimtag::Tensor& tensor);
  /// The number in `parameter` of the first call with dims of these sizes, as a cache would give it whose key
  /// lacks that number.
  [[nodiscard]] double remembered(std::string_view parameter, const dimtag::Dims& dims) const;

  /// Runs the step as it then stands, once.
  impl::Results& results();
  dimtag::Tensor& result(std::size_t place = 0) {
    return std::get<dimtag::Tensor>(results().values.at(place));
  }
  void change_result(const RawChange& change);

 private:
  impl::Scope scope_;
  std::optional<impl::Results> results_;
};

}  // namespace dimfuzz::planted
