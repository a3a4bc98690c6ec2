// No Python code runs on the library's threads, so nothing there ever waits for the GIL.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <pinna/pinna.hpp>

namespace binding {

namespace nb = nanobind;
using WithoutGil = nb::call_guard<nb::gil_scoped_release>;

void bind_hub(nb::module_& module);
void bind_options(nb::module_& module);
void bind_results(nb::module_& module);
void bind_transcriber(nb::module_& module);

/// Returns the enumerator named `name`, among the first `count`. Throws `invalid_argument`.
template <class Enum>
Enum choice(const std::string& name, int count) {
  std::string known;
  for (int i = 0; i < count; ++i) {
    if (to_string(static_cast<Enum>(i)) == name) return static_cast<Enum>(i);
    (known += ' ') += to_string(static_cast<Enum>(i));
  }
  throw pinna::Error(pinna::ErrorCode::invalid_argument, '"' + name + "\" is none of:" + known);
}

}  // namespace binding
