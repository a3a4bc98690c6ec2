#pragma once

#include <ATen/core/ivalue.h>

#include <vector>

namespace pinna::test {

/// An operator's argument, with `change` applied to each tensor in it.
template <class Change>
c10::IValue with_tensors(const c10::IValue& value, const Change& change) {
  if (value.isTensor()) return value.toTensor().defined() ? change(value.toTensor()) : value;
  if (!value.isList()) return value;
  c10::impl::GenericList list = value.toList().copy();
  for (std::size_t i = 0; i < list.size(); ++i) list.set(i, with_tensors(list.get(i), change));
  return list;
}

template <class Change>
std::vector<c10::IValue> with_tensors(std::vector<c10::IValue> values, const Change& change) {
  for (c10::IValue& value : values) value = with_tensors(value, change);
  return values;
}

}  // namespace pinna::test
