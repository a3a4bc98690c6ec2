#include "module/collation.hpp"

#include <ATen/ops/empty.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/range.hpp"
#include "options/check.hpp"

namespace pinna::module {
namespace {

template <class... Parts>
[[noreturn]] void refuse(const Parts&... parts) {
  fail(ErrorCode::invalid_argument, parts...);
}

// The spare rows of a fixed batch repeat the first item, since a module may fail on silence.
const Item& item_in(Collation::Items items, std::int64_t row) {
  return *items[row < std::ssize(items) ? row : 0];
}

void check_lengths(const Batch& output, std::size_t number, std::int64_t rows) {
  if (output.lengths.empty()) return;
  if (std::ssize(output.lengths) != rows) {
    refuse("the module's output ", number, " has ", output.lengths.size(), " lengths for ", rows,
           " items");
  }
  if (output.values.dim() < 2) refuse("the module's output ", number, " has no steps to count");
  for (const std::int64_t length : output.lengths) {
    if (length >= 0 && length <= output.values.size(1)) continue;
    refuse("the module's output ", number, " has ", output.values.size(1),
           " steps, so an item's length cannot be ", length);
  }
}

}  // namespace

Collation::Collation(ModuleOptions options, bool pads_unlisted)
    : options_(std::move(options)), pads_unlisted_(pads_unlisted) {
  check_range("batch_size", options_.batch_size, 1, options::kLargestCount);
  for (const InputOptions& input : options_.inputs) {
    if (input.length < 0) refuse("an input's length cannot be ", input.length);
  }
}

std::int64_t Collation::rows_for(Items items) const {
  return options_.fixed_batch ? options_.batch_size : std::ssize(items);
}

bool Collation::pads(std::size_t input) const {
  return pads_unlisted_ || input < options_.inputs.size();
}

InputOptions Collation::options_of(std::size_t input) const {
  return input < options_.inputs.size() ? options_.inputs[input] : InputOptions();
}

void Collation::check(const Item& item) const {
  if (item.empty()) refuse("an item needs at least one tensor");
  if (item.size() < options_.inputs.size()) {
    refuse("the options list ", options_.inputs.size(), " inputs, and the item has ", item.size());
  }
  for (std::size_t i = 0; i < item.size(); ++i) {
    const at::Tensor& tensor = item[i];
    if (!tensor.defined() || !tensor.is_cpu() || tensor.layout() != at::kStrided) {
      refuse("the item's tensor ", i, " must be a dense host tensor");
    }
    const std::int64_t length = options_of(i).length;
    if (length > 0 && tensor.dim() == 0) refuse("the item's tensor ", i, " has no steps to pad");
    if (length > 0 && tensor.size(0) > length) {
      refuse("the item's tensor ", i, " has ", tensor.size(0), " steps, and the module takes ",
             length, " at most");
    }
  }
}

bool Collation::can_share_batch(const Item& first, const Item& second) const {
  if (first.size() != second.size()) return false;
  for (std::size_t i = 0; i < first.size(); ++i) {
    if (first[i].dtype() != second[i].dtype() || first[i].dim() != second[i].dim()) return false;
    const std::size_t free = pads(i) && first[i].dim() > 0 ? 1 : 0;
    if (first[i].sizes().slice(free) != second[i].sizes().slice(free)) return false;
  }
  return true;
}

std::vector<Batch> Collation::upload(const DeviceScope& scope, Items items) const {
  const std::int64_t rows = rows_for(items);
  std::vector<Batch> inputs(items.front()->size());
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    auto& [values, lengths] = inputs[i];
    const at::Tensor& first = (*items.front())[i];
    std::vector<std::int64_t> shape = first.sizes().vec();
    if (!shape.empty()) {
      for (std::int64_t row = 0; row < rows; ++row) {
        lengths.push_back(item_in(items, row)[i].size(0));
      }
      shape.front() = std::max(options_of(i).length, std::ranges::max(lengths));
    }
    shape.insert(shape.begin(), rows);
    values = at::empty(shape, at::dtype(first.dtype()).device(scope.torch_device()));
    scope.upload_into(values, [&](const at::Tensor& host) {
      for (std::int64_t row = 0; row < rows; ++row) {
        at::Tensor target = host[row];
        if (!lengths.empty() && lengths[row] < target.size(0)) {
          target.slice(0, lengths[row]).fill_(options_of(i).padding);
          target = target.slice(0, 0, lengths[row]);
        }
        target.copy_(item_in(items, row)[i]);
      }
    });
  }
  return inputs;
}

void Collation::describe(std::vector<Batch>& outputs, Items items) const {
  const std::int64_t rows = rows_for(items);
  if (outputs.empty()) refuse("the module has returned no tensor");
  if (outputs.size() < options_.outputs.size()) {
    refuse("the options list ", options_.outputs.size(), " outputs, and the module has ",
           outputs.size());
  }
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    Batch& output = outputs[i];
    if (!output.values.defined() || output.values.dim() == 0 || output.values.size(0) != rows) {
      throw NotBatched(
          ErrorCode::invalid_argument,
          concat("the module must return one output for each of its ", rows,
                 " items, along the first dimension, but its output ", i, " is ",
                 output.values.defined() ? c10::str(output.values.sizes()) : "undefined"));
    }
    if (i < options_.outputs.size() && options_.outputs[i].length) {
      output.lengths.resize(rows);
      for (std::int64_t row = 0; row < rows; ++row) {
        output.lengths[row] = options_.outputs[i].length(item_in(items, row).front().size(0));
      }
    }
    check_lengths(output, i, rows);
  }
}

Item row_of(std::span<const Batch> outputs, std::int64_t row) {
  Item item;
  for (const auto& [values, lengths] : outputs) {
    item.push_back((lengths.empty() ? values[row] : values[row].slice(0, 0, lengths[row])).clone());
  }
  return item;
}

}  // namespace pinna::module
