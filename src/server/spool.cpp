#include "server/spool.hpp"

#include <unistd.h>

#include <cerrno>
#include <filesystem>

#include "server/http_error.hpp"

namespace server {
namespace {

HttpError cannot_spool(int cause = errno) {
  return {507, "io",
          "the upload cannot be stored in the server's TMPDIR: " +
              std::generic_category().message(cause)};
}

std::shared_ptr<std::FILE> open_spool() {
  std::error_code problem;
  std::string path = std::filesystem::temp_directory_path(problem) / "pinna-XXXXXX";
  if (problem) throw cannot_spool(problem.value());
  const int descriptor = ::mkstemp(path.data());
  if (descriptor < 0) throw cannot_spool();
  ::unlink(path.c_str());
  std::FILE* file = ::fdopen(descriptor, "w+b");
  if (file == nullptr) throw std::bad_alloc();
  return {file, [](std::FILE* open) { std::fclose(open); }};
}

}  // namespace

Spool::Spool() : file_(open_spool()) {}

void Spool::add(std::string_view bytes) const {
  if (std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) < bytes.size()) throw cannot_spool();
}

pinna::Audio Spool::audio(std::string name) const {
  if (std::fflush(file_.get()) != 0) throw cannot_spool();
  return pinna::FileDescriptor{::fileno(file_.get()), std::move(name)};
}

std::string Spool::read() const {
  const long size = std::ftell(file_.get());
  if (size < 0 || std::fseek(file_.get(), 0, SEEK_SET) != 0) throw cannot_spool();
  std::string bytes(size, 0);
  if (std::fread(bytes.data(), 1, bytes.size(), file_.get()) < bytes.size()) throw cannot_spool();
  return bytes;
}

}  // namespace server
