#include "export/pytest.hpp"

#include <ranges>

#include "targets/protocol_json.hpp"

namespace dimfuzz {
namespace {

using protocol::Json;

/// The worker may have to compile its library first.
constexpr std::chrono::minutes limit(5);

template <class Items, class Convert>
Json list_json(const Items& items, Convert convert) {
  return items | std::views::transform(convert) | std::ranges::to<Json::array_t>();
}

Json array_json(const Array& array) {
  return {{"shape", array.shape}, {"cells", list_json(array.cells, protocol::term_json)}};
}

Json claim_json(const Claim& claim) {
  constexpr std::array names{"dims",         "shape",       "dtype",           "values",
                             "sparse_dim",   "feature_dim", "open_sparse_dim", "own_feature_dim",
                             "sparse_sizes", "sizes",       "largest",         "same_dim",
                             "other_dim"};
  return {{"about", names.at(std::to_underlying(claim.about))},
          {"subject", claim.subject},
          {"dims", claim.dims},
          {"array", array_json(claim.array)},
          {"dtype", claim.dtype},
          {"tolerance", claim.tolerance},
          {"tight", claim.is_tight}};
}

Json statement_json(const PlannedStep& statement) {
  const auto dims_json = [](const PlannedResult& result) {
    return result.kind == Kind::tensor ? Json(result.dims) : Json();
  };
  Json json = protocol::step_json(statement.step);
  json.update({{"result_dims", list_json(statement.results, dims_json)},
               {"refused", statement.is_refused},
               {"fails", statement.fails},
               {"fatal", statement.is_fatal},
               {"stored", statement.stored ? array_json(*statement.stored) : Json()},
               {"watched", statement.watched},
               {"claims", list_json(statement.claims, claim_json)}});
  return json;
}

}  // namespace

std::string PytestWriter::write(const TestPlan& plan) {
  if (!worker_) worker_.emplace(command_.arguments);
  const Json request{{"name", plan.name},
                     {"description", plan.description},
                     {"setup", plan.setup},
                     {"can_end_process", plan.can_end_process},
                     {"statements", list_json(plan.statements, statement_json)}};
  worker_->write_line(protocol::to_line(protocol::tagged("export", request)));
  const auto line = worker_->read_line(limit);
  if (const auto* died = std::get_if<Died>(&line)) {
    worker_.reset();
    throw TargetError("the target ended as it wrote the test: " + died->message);
  }
  return protocol::decode_line(std::get<std::string>(line), [](protocol::Tagged reply) {
    if (reply.tag == "unsupported") throw TargetError("cannot export: " + reply.body.get<std::string>());
    return reply.body.at("text").get<std::string>();
  });
}

}  // namespace dimfuzz
