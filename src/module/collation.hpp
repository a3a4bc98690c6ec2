#pragma once

#include <span>
#include <vector>

#include "pinna/torch.hpp"

namespace pinna::module {

/// A module has returned an output that is not divided into its items' rows.
struct NotBatched : Error {
  using Error::Error;
};

/// Puts items together into a module's inputs, and takes its outputs apart again.
class Collation {
 public:
  using Items = std::span<const Item* const>;

  /// Throws `invalid_argument` for options that are out of range.
  Collation(ModuleOptions options, bool pads_unlisted);

  /// Throws `invalid_argument` for an item that no batch can hold.
  void check(const Item& item) const;

  [[nodiscard]] bool can_share_batch(const Item& first, const Item& second) const;

  [[nodiscard]] std::vector<Batch> upload(const DeviceScope& scope, Items items) const;

  /// Checks what the module has returned, and gives its outputs the lengths of the options.
  /// Throws `NotBatched`, or else `invalid_argument`.
  void describe(std::vector<Batch>& outputs, Items items) const;

 private:
  [[nodiscard]] std::int64_t rows_for(Items items) const;
  [[nodiscard]] bool pads(std::size_t input) const;
  [[nodiscard]] InputOptions options_of(std::size_t input) const;

  ModuleOptions options_;
  bool pads_unlisted_;
};

/// One item's part of outputs on the host. It is a copy, or it would keep its whole batch alive.
Item row_of(std::span<const Batch> outputs, std::int64_t row);

}  // namespace pinna::module
