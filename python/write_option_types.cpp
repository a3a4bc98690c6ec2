// usage: pinna_write_option_types FILE
// Writes the types of the package's keyword arguments, from the tables of options.

#include <fstream>
#include <pinna/option_table.hpp>

namespace {

std::string annotation(const pinna::OptionInfo& option) {
  using enum pinna::OptionType;
  if (option.name == "speakers") return "int | str";
  if (option.type == flag) return "bool";
  if (option.type == number) return "float";
  if (option.type == text) return option.is_path ? "str | PathLike[str]" : "str";
  if (option.type == list) return "Sequence[str]";
  if (option.type != choice) return "int";
  std::string literal = "Literal[";
  for (const std::string_view name : option.choices)
    literal.append("\"").append(name).append("\", ");
  return literal + ']';
}

// The model is no keyword, but the first argument.
template <class Options>
void write_class(std::ostream& file, const char* name,
                 std::span<const pinna::Option<Options>> table) {
  file << "\n\nclass " << name << "(TypedDict, total=False):\n";
  for (const pinna::Option<Options>& option : table) {
    if (option.name == "model") continue;
    const bool takes_none = std::holds_alternative<std::monostate>(option.get({})) ||
                            (option.type == pinna::OptionType::text &&
                             option.affects != pinna::Affects::execution && !option.is_path);
    file << "    " << option.name << ": " << annotation(option) << (takes_none ? " | None" : "")
         << "\n    \"\"\"" << option.help << ".\"\"\"\n";
  }
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  std::ofstream file(argv[1]);
  file << "\"\"\"The keyword arguments. The build writes this file from the tables of "
          "options.\"\"\"\n\n"
          "from collections.abc import Sequence\n"
          "from os import PathLike\n"
          "from typing import Literal, TypedDict\n\n"
          "from ._native import Speaker\n";
  write_class(file, "ModelOptions", pinna::model_option_table());
  write_class(file, "TranscribeOptions", pinna::transcribe_option_table());
  file << "    known_speakers: Sequence[Speaker]\n    \"\"\"Voices to call by their names.\"\"\"\n";
  return file.flush() ? 0 : 1;
}
