#include "binding.hpp"

namespace binding {
namespace {

// nanobind raises a TypeError for a value that does not convert to `Value`.
template <class Value, class Options>
void bind_option(nb::class_<Options>& type, const pinna::Option<Options>& option) {
  type.def_prop_rw(
      std::string(option.name).c_str(),
      [&option](const Options& self) -> std::optional<Value> {
        pinna::OptionValue value = option.get(self);
        Value* held = std::get_if<Value>(&value);
        return held != nullptr ? std::optional(std::move(*held)) : std::nullopt;
      },
      [&option](Options& self, Value value) { option.set(self, std::move(value)); });
}

template <class Options>
nb::class_<Options> bind_table(nb::module_& module, const char* name,
                               std::span<const pinna::Option<Options>> table) {
  using enum pinna::OptionType;
  nb::class_<Options> type(module, name);
  type.def(nb::init<>());
  for (const pinna::Option<Options>& option : table) {
    switch (option.type) {
      case flag:
        bind_option<bool>(type, option);
        break;
      case integer:
      case bytes:
        bind_option<std::int64_t>(type, option);
        break;
      case number:
        bind_option<double>(type, option);
        break;
      case text:
      case choice:
        bind_option<std::string>(type, option);
        break;
      case list:
        bind_option<std::vector<std::string>>(type, option);
        break;
    }
  }
  return type;
}

}  // namespace

void bind_options(nb::module_& module) {
  bind_table(module, "ModelOptions", pinna::model_option_table());
  bind_table(module, "TranscribeOptions", pinna::transcribe_option_table())
      .def_rw("known_speakers", &pinna::TranscribeOptions::known_speakers);
}

}  // namespace binding
