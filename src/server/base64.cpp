#include "server/base64.hpp"

#include <boost/archive/iterators/binary_from_base64.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace server {

std::optional<std::string> from_base64(std::string_view text) try {
  namespace iterators = boost::archive::iterators;
  using Decoder = iterators::transform_width<iterators::binary_from_base64<const char*>, 8, 6>;
  text = text.substr(0, text.find_last_not_of('=') + 1);
  // Boost would decode padding in the middle as data, and shift every later sample.
  if (text.size() % 4 == 1 || text.find('=') != std::string_view::npos) return std::nullopt;
  std::string bytes(text.size() * 3 / 4, 0);
  Decoder decoder(text.begin());
  for (char& byte : bytes) {
    byte = *decoder;
    ++decoder;
  }
  return bytes;
} catch (const boost::archive::iterators::dataflow_exception&) {
  return std::nullopt;
}

}  // namespace server
