#include <mutex>

#include "binding.hpp"

namespace binding {
namespace {

// A path in a message need not be UTF-8.
nb::object as_text(const std::string& bytes) {
  return nb::steal(PyUnicode_DecodeUTF8(bytes.data(), std::ssize(bytes), "replace"));
}

void translate_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const pinna::Error& error) {
    const nb::object type =
        nb::module_::import_("pinna._errors").attr("BY_CODE")[nb::cast(to_string(error.code()))];
    PyErr_SetObject(type.ptr(), as_text(error.what()).ptr());
  }
}

// Queues log messages until Python polls `take_log`.
void bind_log(nb::module_& module) {
  struct Messages {
    std::mutex mutex;
    std::vector<std::pair<int, std::string>> waiting;
  };
  static constexpr std::size_t kMaxQueuedMessages = 10000;
  const auto messages = std::make_shared<Messages>();
  pinna::set_log_handler([messages](pinna::LogLevel level, std::string_view message) {
    const std::scoped_lock lock(messages->mutex);
    if (messages->waiting.size() == kMaxQueuedMessages) return;
    messages->waiting.emplace_back(level == pinna::LogLevel::warning ? 30 : 20, message);
  });
  module.def("take_log", [messages] {
    std::unique_lock lock(messages->mutex);
    const auto taken = std::exchange(messages->waiting, {});
    lock.unlock();
    nb::list records;
    for (const auto& [level, message] : taken)
      records.append(nb::make_tuple(level, as_text(message)));
    return records;
  });
}

void bind_functions(nb::module_& module) {
  using std::filesystem::path;
  constexpr int kNormalizers = 3;
  module.def("version", pinna::version);
  module.def("devices", [] {
    std::vector<std::string> names;
    for (const auto& info : pinna::list_devices()) names.push_back(info.device.name());
    return names;
  });
  module.def("check_text", pinna::check_text);
  module.def("align", pinna::align, nb::arg("heard"), nb::arg("text"), WithoutGil());
  module.def("normalize", [](std::string_view text, const std::string& normalizer) {
    return pinna::normalize(text, choice<pinna::Normalizer>(normalizer, kNormalizers));
  });
  module.def(
      "evaluate",
      [](const path& results, const path& reference, const std::string& normalizer,
         std::size_t worst, std::optional<bool> use_start_end, const std::string& by) {
        return render(pinna::Format::jsonl,
                      pinna::evaluate(results, reference,
                                      {choice<pinna::Normalizer>(normalizer, kNormalizers),
                                       worst,
                                       {.use_start_end = use_start_end},
                                       by}));
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), WithoutGil());
  module.def(
      "evaluate_speakers",
      [](const path& results, const path& reference, double collar) {
        return render(pinna::Format::jsonl, pinna::evaluate_speakers(results, reference, collar));
      },
      WithoutGil());
  module.def(
      "merge",
      [](const path& manifest, const std::vector<path>& shards, const path& output) {
        return pinna::merge_shards(manifest, shards, output);
      },
      WithoutGil());
  module.def("shard_output", [](const path& output, int index, int count) {
    return pinna::shard_output(output, {index, count});
  });
}

}  // namespace
}  // namespace binding

// NOLINTNEXTLINE: the macro is nanobind's.
NB_MODULE(_native, module) {
  nanobind::set_leak_warnings(false);  // A model may stay in use until the interpreter exits.
  nanobind::register_exception_translator(binding::translate_error);
  binding::bind_log(module);
  binding::bind_options(module);
  binding::bind_results(module);
  binding::bind_transcriber(module);
  binding::bind_hub(module);
  binding::bind_functions(module);
}
