#include "binding.hpp"

namespace binding {
namespace {

// The fetcher may be copied and called without the GIL, so it only borrows `fetch`, which the
// package keeps alive.
pinna::FileFetcher as_fetcher(nb::handle fetch) {
  return [fetch](const pinna::HubFile& file) {
    const nb::gil_scoped_acquire gil;
    try {
      return nb::cast<std::optional<std::string>>(
          fetch(file.model, file.revision, file.name, file.cache));
    } catch (const nb::python_error& error) {
      // Ctrl-C becomes a library error below, so signal it again for Python to raise.
      if (error.matches(PyExc_KeyboardInterrupt)) PyErr_SetInterrupt();
      throw pinna::Error(pinna::ErrorCode::download_failed, "cannot download " + file.name +
                                                                " of " + file.model + ": " +
                                                                nb::str(error.value()).c_str());
    }
  };
}

}  // namespace

void bind_hub(nb::module_& module) {
  module.def("pull", [](const std::string& model) { return pinna::pull(model); }, WithoutGil());
  module.def("list_models", pinna::list_models, WithoutGil());
  module.def("remove_model", pinna::remove_model, WithoutGil());
  module.def("set_file_fetcher",
             [](const nb::callable& fetch) { pinna::set_file_fetcher(as_fetcher(fetch)); });
}

}  // namespace binding
