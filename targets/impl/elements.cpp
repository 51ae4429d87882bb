#include "targets/impl/elements.hpp"

#include <bit>
#include <stdexcept>

#include "targets/impl/dtypes.hpp"

namespace dimfuzz::impl {
namespace {

template <class Element>
using Reported = std::conditional_t<std::is_integral_v<Element>, std::int64_t, double>;

template <class Element, class Visitor>
void walk(const Element* first, at::IntArrayRef shape, const std::int64_t* strides, const Visitor& visit) {
  if (shape.empty()) return visit(*first);
  for (std::int64_t i = 0; i < shape.front(); ++i) {
    if (shape.size() == 1) {
      visit(first[i * *strides]);
    } else {
      walk(first + (i * *strides), shape.slice(1), strides + 1, visit);
    }
  }
}

/// Follows the strides, which for a small tensor is much cheaper than asking ATen for a contiguous copy.
template <class Element, class Visitor>
void for_each_element(const at::Tensor& raw, const Visitor& visit) {
  if (!raw.is_cpu()) return for_each_element<Element>(raw.cpu(), visit);
  if (raw.numel() > 0) walk(raw.const_data_ptr<Element>(), raw.sizes(), raw.strides().data(), visit);
}

}  // namespace

at::ScalarType scalar_type_of(DType dtype) {
  return visit_aten_type(
      dtype, []<class Element>(AtenType<Element>) { return c10::CppTypeToScalarType<Element>::value; });
}

DType dtype_of(at::ScalarType type) {
  const auto* found = std::ranges::find(all_dtypes, type, scalar_type_of);
  if (found != all_dtypes.end()) return *found;
  throw std::domain_error("the library gave the dtype " + std::string(c10::getDtypeNames(type).first) +
                          ", which no case has");
}

Elements elements_of(const at::Tensor& raw) {
  return visit_aten_type(dtype_of(raw.scalar_type()), [&]<class Element>(AtenType<Element>) {
    std::vector<Reported<Element>> elements;
    elements.reserve(raw.numel());
    for_each_element<Element>(raw, [&](Element element) { elements.push_back(element); });
    return Elements(std::move(elements));
  });
}

bool has_elements(const at::Tensor& raw, const Elements& elements) {
  return visit_aten_type(dtype_of(raw.scalar_type()), [&]<class Element>(AtenType<Element>) {
    const auto* wanted = std::get_if<std::vector<Reported<Element>>>(&elements);
    if (wanted == nullptr || std::ssize(*wanted) != raw.numel()) return false;
    auto next = wanted->begin();
    bool is_same = true;
    for_each_element<Element>(raw, [&](Reported<Element> element) {
      is_same &= std::bit_cast<std::uint64_t>(element) == std::bit_cast<std::uint64_t>(*next++);
    });
    return is_same;
  });
}

}  // namespace dimfuzz::impl
