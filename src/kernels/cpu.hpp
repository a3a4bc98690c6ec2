#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "kernels/buffer.hpp"
#include "kernels/tally.hpp"
#include "kernels/thread_pool.hpp"

namespace pinna::kernels {

enum class Isa { portable, avx2, avx_vnni, avx512, avx512_vnni, amx, neon_dot, neon_i8mm };

std::string_view to_string(Isa isa);

/// The instruction sets that this processor supports, with the best last.
std::vector<Isa> available_isas();

/// The instruction set that the environment variable PINNA_ISA names, or else the best available.
Isa chosen_isa();

/// Splits `units` of equal work into ranges of up to `most` units that shrink towards the end, so
/// that threads taking the next range finish together even if some are three times slower.
void cut_ranges(std::size_t units, std::size_t most, std::size_t threads,
                std::vector<std::size_t>& cuts);

/// The kernels' instruction set, thread pool and scratch memory. For one caller at a time.
class Cpu {
 public:
  Cpu(Isa isa, std::size_t threads) : isa_(isa), pool_(threads), scratch_(threads) {}

  [[nodiscard]] Isa isa() const { return isa_; }
  [[nodiscard]] std::size_t threads() const { return pool_.threads(); }

  template <class Body>
  void parallel(std::size_t tasks, const Body& body) {
    pool_.run(tasks, std::cref(body));
  }

  /// Calls `body(begin, end, thread)` for the ranges of `cut_ranges`.
  template <class Body>
  void parallel_ranges(std::size_t units, std::size_t most, const Body& body) {
    cut_ranges(units, most, threads(), cuts_);
    parallel(cuts_.size() - 1, [&](std::size_t task, std::size_t thread) {
      body(cuts_[task], cuts_[task + 1], thread);
    });
  }

  [[nodiscard]] Tally& tally() { return tally_; }

  /// Scratch memory that is private to one thread.
  float* scratch(std::size_t thread, std::size_t floats) {
    return scratch_[thread].reserve(floats);
  }

  /// Scratch memory that all the tasks of one kernel call share.
  float* shared_scratch(std::size_t floats) { return shared_scratch_.reserve(floats); }

  void release_scratch() {
    for (auto& buffer : scratch_) buffer = {};
    shared_scratch_ = {};
  }

 private:
  Isa isa_;
  ThreadPool pool_;
  std::vector<Buffer<float>> scratch_;
  Buffer<float> shared_scratch_;
  std::vector<std::size_t> cuts_;
  Tally tally_;
};

}  // namespace pinna::kernels
