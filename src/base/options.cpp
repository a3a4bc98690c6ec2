#include "pinna/options.hpp"

namespace pinna {

std::string_view to_string(Precision precision) noexcept {
  switch (precision) {
    case Precision::f32:
      return "f32";
    case Precision::f16:
      return "f16";
    case Precision::bf16:
      return "bf16";
    case Precision::int8:
      return "int8";
    case Precision::int4:
      return "int4";
    case Precision::automatic:
      break;
  }
  return "auto";
}

std::string_view to_string(Task task) noexcept {
  return task == Task::translate ? "translate" : "transcribe";
}

}  // namespace pinna
