#include "text/dictionary.hpp"
#include "text/unicode.hpp"

namespace pinna::text {

std::vector<std::size_t> word_boundaries(std::string_view text) {
  std::vector<std::size_t> boundaries{0};
  while (boundaries.back() < text.size()) {
    boundaries.push_back(boundaries.back() + first_character(text.substr(boundaries.back())).bytes);
  }
  return boundaries;
}

}  // namespace pinna::text
