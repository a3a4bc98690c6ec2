#pragma once

#include <span>
#include <vector>

#include "pinna/torch.hpp"

namespace pinna::module {

/// Thrown when the first dimension of a module's output is not the batch dimension.
struct NotBatched : Error {
  using Error::Error;
};

/// Pads and stacks items into a module's input batches, and splits its outputs by item.
class Collation {
 public:
  using Items = std::span<const Item* const>;

  /// Throws `invalid_argument` for options that are out of range.
  Collation(ModuleOptions options, bool pads_unlisted);

  /// Throws `invalid_argument` for an item that no batch can hold.
  void check(const Item& item) const;

  [[nodiscard]] bool can_share_batch(const Item& first, const Item& second) const;

  [[nodiscard]] std::vector<Batch> upload(const DeviceScope& scope, Items items) const;

  /// Validates the module's outputs, and sets their lengths as the options specify. Throws
  /// `NotBatched` for a wrong first dimension, and `invalid_argument` for other errors.
  void describe(std::vector<Batch>& outputs, Items items) const;

 private:
  [[nodiscard]] std::int64_t rows_for(Items items) const;
  [[nodiscard]] bool pads(std::size_t input) const;
  [[nodiscard]] InputOptions options_of(std::size_t input) const;

  ModuleOptions options_;
  bool pads_unlisted_;
};

/// One item's row of each host output. It is a copy, since a view would keep the batch alive.
Item row_of(std::span<const Batch> outputs, std::int64_t row);

}  // namespace pinna::module
