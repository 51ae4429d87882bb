#include "reference/module/history.hpp"

namespace dimfuzz::reference {

History History::extended_by(const Dim& time) const {
  History next(batch_);
  next.earlier_ = all_;
  next.earlier_frames_ = all_frames_;
  next.latest_ = time;
  next.all_ = Dim(tabulate({batch_, DType::int64}, [&](const Point& row) {
    return Number::of_int(DType::int64, all_.size(row) + time.size(row));
  }));
  return next;
}

Tensor History::run(const SequenceLayer& layer, const Tensor& x) {
  const std::size_t place = all_frames_.size();
  all_frames_.push_back(tabulate(x.type().without({latest_}).with({all_}), [&](const Point& at) {
    const std::int64_t past_earlier = at[all_] - earlier_.size(at);
    return past_earlier < 0 ? earlier_frames_[place][at.with(earlier_, at[all_])]
                            : x[at.with(latest_, past_earlier)];
  }));
  const Tensor whole = layer(all_frames_.back(), all_);
  return tabulate(whole.type().without({all_}).with({latest_}),
                  [&](const Point& at) { return whole[at.with(all_, earlier_.size(at) + at[latest_])]; });
}

}  // namespace dimfuzz::reference
