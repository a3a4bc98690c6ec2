#include "base/batch_limit.hpp"

#include <algorithm>
#include <utility>

namespace pinna {

void BatchLimit::failed(std::size_t batch) {
  current_ = std::max<std::size_t>(1, std::min(batch, current_) / 2);
  since_change_ = 0;
  if (std::exchange(probing_, false))
    probe_interval_ = std::min(2 * probe_interval_, kMaxProbeInterval);
}

void BatchLimit::succeeded(std::size_t items) {
  since_change_ += items;
  if (since_change_ < probe_interval_ * current_) return;
  since_change_ = 0;
  probing_ = current_ < ceiling_;
  if (!probing_) probe_interval_ = kMinProbeInterval;
  current_ = std::min(ceiling_, current_ + ((current_ + 1) / 2));
}

}  // namespace pinna
