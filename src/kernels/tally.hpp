#pragma once

#include <array>
#include <chrono>
#include <cstddef>
#include <string_view>

namespace pinna::kernels {

/// The time and work of each kind of kernel, which the benchmark compares with the peak rates.
class Tally {
 public:
  enum Kind { product, thin_product, float_product, attention, cached_attention, depthwise, kinds };

  struct Row {
    std::string_view name;
    std::string_view unit;  ///< The unit of `work`, the resource that limits the speed.
    double seconds = 0;
    double work = 0;
  };

  /// Adds its own lifetime to a row's seconds.
  class Timer {
   public:
    explicit Timer(Row& row) : row_(row) {}
    ~Timer() { row_.seconds += std::chrono::duration<double>(Clock::now() - start_).count(); }
    Timer(const Timer&) = delete;
    Timer& operator=(const Timer&) = delete;

   private:
    using Clock = std::chrono::steady_clock;

    Row& row_;
    Clock::time_point start_ = Clock::now();
  };

  [[nodiscard]] Timer time(Kind kind, std::size_t work) {
    rows_.at(kind).work += static_cast<double>(work);
    return Timer(rows_.at(kind));
  }

  [[nodiscard]] const std::array<Row, kinds>& rows() const { return rows_; }

 private:
  std::array<Row, kinds> rows_{{{"products", "8-bit operations"},
                                {"products of few rows", "bytes"},
                                {"f32 products", "f32 operations"},
                                {"encoder attention", "8-bit operations"},
                                {"decoder attention", "bytes"},
                                {"depthwise convolutions", "f32 operations"}}};
};

}  // namespace pinna::kernels
