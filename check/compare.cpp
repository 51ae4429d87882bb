#include "check/compare.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ranges>

#include "check/quick_compare.hpp"
#include "explain/naming.hpp"
#include "lang/print.hpp"
#include "reference/evaluate.hpp"

namespace dimfuzz {
namespace {

using namespace reference;
using enum FailureKind;

template <class... Args>
[[noreturn]] void mismatch(FailureKind kind, std::string_view site, fmt::format_string<Args...> detail,
                           Args&&... args) {
  throw Mismatch{kind, std::string(site), fmt::format(detail, std::forward<Args>(args)...)};
}

/// `axes` are the raw tensor's dims in storage order, and its shape has been found to fit them.
Number cell(const RawTensor& raw, DType dtype, const Dims& axes, const Point& at) {
  std::int64_t offset = 0;
  for (const auto& [axis, extent] : std::views::zip(axes, raw.shape)) offset = offset * extent + at[axis];
  if (const auto* floats = std::get_if<std::vector<double>>(&raw.data)) {
    return Number::of_real(dtype, floats->at(offset));
  }
  return Number::of_int(dtype, std::get<std::vector<std::int64_t>>(raw.data).at(offset));
}

void require_extents(const Dims& axes, const RawTensor& got, const std::vector<DimReport>& reports) {
  const auto extent = [&](const Dim& axis, DimId id) {
    const DimReport& report = reports.at(id);
    return std::max(axis.largest(), report.has_capacity ? report.largest.value_or(0) : 0);
  };
  const auto extents = std::views::zip_transform(extent, axes, got.dims);
  if (std::ranges::equal(got.shape, extents)) return;
  mismatch(wrong_size, "shape", "got raw shape {} for dims [{}], want {}", got.shape, fmt::join(axes, ", "),
           extents);
}

void require_largest(const Dim& want, const DimReport& got) {
  if (!got.largest || got.largest == want.largest() || (got.has_capacity && got.largest > want.largest()))
    return;
  mismatch(wrong_size, "largest", "dim {}: got {} {}, want {}{}", want,
           got.has_capacity ? "capacity" : "largest size", *got.largest, got.has_capacity ? "at least " : "",
           want.largest());
}

Number right_at(const Tensor& want, const Point& at) {
  return want.padding && !is_inside(want.dims(), at) ? want.padding(at) : want[at];
}

bool is_right(const Tensor& want, const Point& at, const Number& got) {
  return right_at(want, at).admits(got) || (want.is_also_right && want.is_also_right(at, got));
}

Grid grid_of(const Tensor& want, const Dims& dims, const ElementAt& got) {
  constexpr std::int64_t most_cells = 256;
  if (volume(dims) > most_cells) return {};
  Grid grid;
  for (const Dim& dim : dims) {
    grid.dims.push_back(dim.name());
    grid.shape.push_back(dim.largest());
  }
  for_each_cell(dims, {}, [&](const Point& at) {
    using enum Grid::State;
    const Number wanted = right_at(want, at);
    const Grid::State open = is_inside(dims, at) ? unspecified : padding;
    const Grid::State state = !wanted.specified() ? open : is_right(want, at, got(at)) ? right : wrong;
    grid.cells.emplace_back(print(got(at).term()), print(wanted.term()), state);
  });
  return grid;
}

/// Whether a wrong element is still near what float32 arithmetic could give, whatever its own dtype. The
/// bound of a half float is wide, so it must also keep its leading bits.
bool has_only_lost_precision(const Number& right, const Number& got) {
  constexpr double slack = 8;
  constexpr double float32_epsilon = facts_of(DType::float32).epsilon;
  if (!is_float(right.dtype()) || !right.is_finite() || !got.is_finite()) return false;
  constexpr double most_lost_by_half = 1.0 / 16;
  const double distance = std::abs(right.real() - got.real());
  if (is_half(right.dtype()) && distance > most_lost_by_half * std::abs(right.real())) return false;
  const double coarser = std::max(1.0, float32_epsilon / facts_of(right.dtype()).epsilon);
  const double bound = std::max(right.error() * coarser, float32_epsilon * std::abs(right.real()));
  return distance <= slack * bound;
}

void require_elements(const Tensor& want, const ElementAt& got) {
  constexpr std::size_t most_gross_elements = 16;
  std::int64_t count = 0;
  std::int64_t wrong = 0;
  ErrorSize error;
  std::string first;
  const Dims dims = nesting_order(want.dims());
  for_each_cell(dims, {}, [&](const Point& at) {
    const Number right = right_at(want, at);
    if (!right.specified()) return;
    ++count;
    const Number given = got(at);
    if (right.admits(given) || is_right(want, at, given)) return;
    if (error.gross.size() < most_gross_elements && !has_only_lost_precision(right, given))
      error.gross.emplace_back(flat_index(dims, at), given.real());
    if (wrong++ > 0) return;
    first = fmt::format("{}got {}, want {}", locate(dims, at), print(given.term()), print(right.term()));
  });
  std::optional<std::string> objection;
  if (wrong > 0) objection = fmt::format("{}   ({} of {} elements differ)", first, wrong, count);
  if (wrong == 0 && want.objection) objection = want.objection(got);
  error.is_rounding = wrong > 0 && error.gross.empty();
  if (objection) throw Mismatch{wrong_value, "values", *objection, "", grid_of(want, dims, got), error};
}

void require_sizes(const Dim& want, const Dim& got, std::string_view site, const std::string& context) {
  const Dims rows = want.dependencies() | got.dependencies();
  for_each_point(rows, {}, [&](const Point& at) {
    const Number right = want.sizes()[at];
    const Number given = got.sizes()[at];
    if (!given.specified() || right.admits(given)) return;
    throw Mismatch{
        wrong_size, std::string(site),
        fmt::format("{}{}got size {}, want {}", context, locate(rows, at), given.integer(), right.integer()),
        "", grid_of(want.sizes(), rows, [&](const Point& row) { return got.sizes()[row]; })};
  });
}

/// The target may store the right sizes in another form, and later steps must start from that form.
Dim in_form_of(const Dim& got, const Dim& want) {
  if (got.is_static() == want.is_static() && same_set(got.dependencies(), want.dependencies())) return want;
  if (got.is_static()) return got;
  return {got.sizes(), tabulate({got.dependencies(), DType::boolean}, [&](const Point& row) {
            bool stopped = false;
            for_each_point(want.dependencies() - got.dependencies(), row,
                           [&](const Point& at) { stopped |= want.stopped(at); });
            return Number::of_bool(stopped);
          })};
}

Term worst_padding(const Dims& dims, const ElementAt& got) {
  Term worst{0};
  if (std::ranges::none_of(dims, &Dim::is_ragged)) return worst;
  for_each_cell(dims, {}, [&](const Point& at) {
    if (!is_inside(dims, at)) note_padding(got(at), worst);
  });
  return worst;
}

}  // namespace

Mismatch as_mismatch(const Exception& exception) {
  const auto& [type, function, message, caller, traceback] = exception;
  const std::string detail =
      fmt::format("{}{}{}: {:.1000}", type, function.empty() ? "" : " in ", function, message);
  return {FailureKind::raised, site_of(exception), detail, blamed_for(exception), {}, {}, traceback};
}

std::string locate(const Dims& dims, const Point& at) {
  const auto coordinate = [&](const Dim& dim) { return fmt::format("{}={}", dim, at[dim]); };
  return dims.empty() ? ""
                      : fmt::format("at {}: ", fmt::join(dims | std::views::transform(coordinate), ", "));
}

Comparer::Comparer(const std::vector<DimReport>& reports, const Capabilities& capabilities)
    : reports_(reports) {
  pairings_.reserve(reports.size());
  const auto tensor = capabilities.ops.find("tensor");
  has_metadata_ = tensor == capabilities.ops.end() || tensor->second.contains("sparse_dim");
}

std::vector<Held> Comparer::compare(const Results& wanted, const Returned& got) {
  std::vector<std::optional<Held>> results(wanted.size());
  Dims dims;
  for (auto [want, given, result] : std::views::zip(wanted, got.results, results)) {
    if (std::holds_alternative<std::monostate>(given)) {
      result = Held{stored({want}).front()};
    } else if (std::holds_alternative<Dim>(want) != std::holds_alternative<DimId>(given) ||
               std::holds_alternative<Handle>(want) != std::holds_alternative<Opaque>(given)) {
      const auto kind = [](bool is_dim, bool is_handle) {
        return is_dim ? "a dim" : is_handle ? "no tensor or dim" : "a tensor";
      };
      mismatch(wrong_type, "result", "got {}, want {}",
               kind(std::holds_alternative<DimId>(given), std::holds_alternative<Opaque>(given)),
               kind(std::holds_alternative<Dim>(want), std::holds_alternative<Handle>(want)));
    } else if (std::holds_alternative<Handle>(want)) {
      result = Held{want};
    } else if (const auto* dim = std::get_if<Dim>(&want)) {
      dims = dims | Dims{*dim};
    }
  }
  // Dims go before the dims and tensors that are over them.
  for (const Dim& next : nesting_order(dims)) {
    for (auto [want, given, result] : std::views::zip(wanted, got.results, results)) {
      const auto* dim = std::get_if<Dim>(&want);
      if (!result && dim != nullptr && *dim == next) result = Held{compare_dim(next, std::get<DimId>(given))};
    }
  }
  std::vector<Held> held;
  held.reserve(wanted.size());
  for (auto [want, given, result] : std::views::zip(wanted, got.results, results)) {
    if (!result) {
      const auto& right = std::get<Tensor>(want);
      const auto& raw = std::get<RawTensor>(given);
      if (std::ranges::any_of(right.dims(), [&](const Dim& dim) { return pairing(dim) == nullptr; }))
        pair_unobserved(right.dims(), raw.dims);
      // An op may make a dim only for its result to be sparse in.
      const std::optional<Dim>& classes = right.type().sparse_dim;
      if (classes && raw.sparse_dim && pairing(*classes) == nullptr) compare_dim(*classes, *raw.sparse_dim);
      result = compare_tensor(right, raw);
    }
    held.push_back(*std::move(result));
  }
  if (!got.changed_inputs.empty()) {
    mismatch(input_changed, "inputs", "the call changed {}", fmt::join(got.changed_inputs, ", "));
  }
  return held;
}

DimId Comparer::canonical(DimId id) const {
  while (const auto earlier = reports_.at(id).equals) id = *earlier;
  return id;
}

const Comparer::Pairing* Comparer::pairing(DimId id) const {
  const auto found = std::ranges::find(pairings_, canonical(id), &Pairing::id);
  return found == pairings_.end() ? nullptr : &*found;
}

const Comparer::Pairing* Comparer::pairing(const Dim& dim) const {
  const auto found = std::ranges::find_if(
      pairings_, [&](const Pairing& pair) { return pair.wanted == dim || pair.held == dim; });
  return found == pairings_.end() ? nullptr : &*found;
}

Dim Comparer::held(const Dim& dim) const {
  const Pairing* pair = pairing(dim);
  return pair != nullptr ? pair->held : dim;
}

std::string Comparer::name(std::optional<DimId> id) const {
  if (!id) return "None";
  const Pairing* pair = pairing(*id);
  return pair != nullptr ? pair->held.name() : "(another dim)";
}

void Comparer::pair_unobserved(Dims want, std::vector<DimId> got) {
  std::erase_if(want, [&](const Dim& dim) { return pairing(dim) != nullptr; });
  std::erase_if(got, [&](DimId id) { return pairing(id) != nullptr; });
  if (want.size() == 1 && got.size() == 1) pairings_.emplace_back(canonical(got[0]), want[0], want[0]);
}

Dim Comparer::over_held_dims(const Dim& dim) const {
  const Dims& rows = dim.dependencies();
  if (std::ranges::all_of(rows, [&](const Dim& row) { return held(row) == row; })) return dim;
  Dims held_rows;
  for (const Dim& row : rows) held_rows = held_rows | Dims{held(row)};
  const Dim moved(tabulate({held_rows, dim.sizes().dtype()}, [&](const Point& at) {
    Point there;
    for (const Dim& row : rows) there.set(row, at[held(row)]);
    return dim.sizes()[there];
  }));
  moved.offer_name(dim.name());
  return moved;
}

Dim Comparer::compare_dim(const Dim& wanted, DimId got) {
  if (const Pairing* kept = pairing(wanted)) {
    if (kept->id != canonical(got)) mismatch(wrong_type, "dims", "got dim {}, want {}", name(got), wanted);
    return kept->held;
  }
  Dim want = over_held_dims(wanted);
  const auto* size = std::get_if<std::int64_t>(&reports_.at(got).sizes);
  const bool is_same_static = size != nullptr && want.is_static() && *size == want.largest();
  const std::optional<Dim> given = is_same_static ? std::nullopt : reported(got);
  if (given) require_sizes(want, *given, "sizes", "dim " + want.name() + ": ");
  const Pairing* equal = pairing(got);
  if (equal != nullptr) {
    require_sizes(want, equal->held, equality_site,
                  fmt::format("dim {} is called equal to {}: ", want, equal->held));
  }
  if (want.is_open()) return want;
  require_largest(want, reports_[got]);
  const Dim held = equal != nullptr ? equal->held : in_form_of(given.value_or(want), want);
  held.offer_name(want.name());
  pairings_.emplace_back(canonical(got), wanted, held);
  return held;
}

std::optional<Dim> Comparer::reported(DimId id) const try {
  const auto& sizes = reports_.at(id).sizes;
  if (const auto* exception = std::get_if<Exception>(&sizes)) throw as_mismatch(*exception);
  if (const auto* size = std::get_if<std::int64_t>(&sizes)) return Dim(*size);
  const auto* raw = std::get_if<RawTensor>(&sizes);
  if (raw == nullptr) return std::nullopt;

  Dims rows;
  for (const DimId row : raw->dims) {
    if (pairing(row) == nullptr) throw Undecided{"the sizes are over a dim that was not observed"};
    rows.push_back(pairing(row)->held);
  }
  require_extents(rows, *raw, reports_);
  const std::optional<DType> dtype = dtype_named(raw->dtype);
  if (!dtype || !is_int(*dtype)) mismatch(wrong_type, "dtype", "the sizes are {}", raw->dtype);
  return Dim(tabulate({rows, *dtype}, [&](const Point& at) { return cell(*raw, *dtype, rows, at); }));
} catch (const Invalid& invalid) {
  mismatch(wrong_size, "impossible sizes", "{}", invalid.what());
}

Held Comparer::compare_tensor(const Tensor& want, const RawTensor& got) const {
  const Dims axes = match_axes(want.dims(), got);
  require_extents(axes, got, reports_);
  Type right = want.type();
  if (const auto dtype = dtype_named(got.dtype); want.is_width_open && dtype && is_int(*dtype))
    right.dtype = *dtype;
  if (want.is_sparse_dim_open && !got.sparse_dim && has_metadata_) right.sparse_dim.reset();
  if (got.dtype != name_of(right.dtype)) {
    mismatch(wrong_type, "dtype", "got dtype {}, want {}", got.dtype, name_of(right.dtype));
  }
  const auto quick = right.dtype == want.dtype() ? compare_quickly(want, axes, got) : std::nullopt;
  if (!quick) require_elements(want, [&](const Point& at) { return cell(got, right.dtype, axes, at); });

  const Type type = compare_metadata(right, got);
  Dims order = axes | std::views::transform([&](const Dim& dim) { return held(dim); }) |
               std::ranges::to<std::vector>();
  const auto element = [&](const Point& at) { return cell(got, type.dtype, order, at); };
  const auto if_specified = [&](const Point& at) {
    Point wanted;
    for (const auto& [axis, held] : std::views::zip(axes, order)) wanted.set(axis, at[held]);
    return want[wanted].specified() ? element(at) : Number::unspecified(type.dtype);
  };
  const bool is_as_wanted = quick && quick->is_identical && is_same_type(type, want.type());
  Tensor tensor = is_as_wanted ? want.stored() : tabulate(type, if_specified);
  if (order == axes) tensor.is_also_right = want.is_also_right;
  Term pad = quick ? quick->pad : worst_padding(order, element);
  return {std::move(tensor), std::move(order), std::move(pad)};
}

Dims Comparer::match_axes(const Dims& want, const RawTensor& got) const {
  std::vector<DimId> ids;
  ids.reserve(want.size());
  for (const Dim& dim : want) {
    const Pairing* pair = pairing(dim);
    if (pair == nullptr) throw Undecided{"the result is over a dim that was not observed"};
    if (std::ranges::contains(ids, pair->id)) throw Undecided{std::string(equal_dims_reason)};
    ids.push_back(pair->id);
  }
  const auto given = got.dims | std::views::transform([&](DimId id) { return canonical(id); });
  if (!std::ranges::is_permutation(given, ids)) {
    const auto names = got.dims | std::views::transform([&](DimId id) { return name(id); });
    mismatch(wrong_type, "dims", "got dims [{}], want [{}]", fmt::join(names, ", "), fmt::join(want, ", "));
  }
  Dims axes;
  axes.reserve(want.size());
  for (const DimId id : given) axes.push_back(want[std::ranges::find(ids, id) - ids.begin()]);
  return axes;
}

Type Comparer::compare_metadata(const Type& want, const RawTensor& got) const {
  const auto require_dim = [&](const char* field, const std::optional<Dim>& right,
                               std::optional<DimId> given) {
    if (right && pairing(*right) == nullptr) throw Undecided{"the result has a dim that was not observed"};
    if (right ? given && pairing(*right)->id == canonical(*given) : !given) return;
    mismatch(wrong_type, field, "got {} {}, want {}", field, name(given), right ? right->name() : "None");
  };
  Type type{want.dims, want.dtype};
  for (Dim& dim : type.dims) dim = held(dim);
  if (want.sparse_dim) type.sparse_dim = held(*want.sparse_dim);
  if (!has_metadata_) {
    if (want.feature_dim) type.feature_dim = held(*want.feature_dim);
    return type;
  }
  require_dim("sparse_dim", want.sparse_dim, got.sparse_dim);
  if (want.feature_dim || want.sparse_dim) require_dim("feature_dim", want.feature_dim, got.feature_dim);
  if (got.feature_dim) {
    const Pairing* feature = pairing(*got.feature_dim);
    if (feature == nullptr || !contains(type.dims, feature->held)) {
      mismatch(wrong_type, "feature_dim", "feature_dim {} is not among {}", name(got.feature_dim), type.dims);
    }
    type.feature_dim = feature->held;
  }
  return type;
}

}  // namespace dimfuzz
