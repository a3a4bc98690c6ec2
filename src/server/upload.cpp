#include "server/upload.hpp"

#include <httplib.h>

#include "server/refusal.hpp"

namespace server {
namespace {

constexpr std::size_t kMostFieldBytes = 256 << 10;
constexpr std::size_t kMostSampleBytes = 16 << 20;
constexpr double kLeastBytesPerSecond = 4096;  // Or a trickle could hold a place for ever.

class Receiver {
 public:
  explicit Receiver(const Options& limits) : limits_(limits) {}

  void begin(const httplib::FormData& part) {
    in_audio_ = part.name == "file";
    if (!in_audio_) {
      count_field_bytes(part.name.size() + 1);
      upload.fields.emplace_back(part.name, "");
    } else if (upload.audio) {
      throw Refusal(400, "invalid_value", "a request takes one file", "file");
    } else {
      upload.audio.emplace();
    }
  }

  void add(std::string_view bytes) {
    if (!in_audio_) {
      auto& [name, value] = upload.fields.back();
      count_field_bytes(bytes.size(), name.starts_with("known_speaker_references"));
      value += bytes;
      return;
    }
    audio_bytes_ += bytes.size();
    if (audio_bytes_ > limits_.max_upload) {
      throw Refusal(
          413, "file_too_large",
          "the file is over the limit of " + std::to_string(limits_.max_upload) + " bytes", "file");
    }
    if (upload.audio) upload.audio->add(bytes);
  }

  // A refused request is still read to its end, or its sender would never see the answer.
  template <class Step>
  bool attempt(std::size_t bytes, const Step& step) {
    try {
      if (!fault) step();
    } catch (...) {
      fault = current_refusal();
    }
    allowed_seconds_ += static_cast<double>(bytes) / kLeastBytesPerSecond;
    if (std::chrono::steady_clock::now() - start_ <
        std::chrono::duration<double>(allowed_seconds_)) {
      return true;
    }
    fault.emplace(408, "timeout", "the upload is too slow");
    return false;
  }

  Upload upload;
  std::optional<Refusal> fault;

 private:
  void count_field_bytes(std::size_t bytes, bool is_sample = false) {
    (is_sample ? sample_bytes_ : field_bytes_) += bytes;
    if (field_bytes_ <= kMostFieldBytes && sample_bytes_ <= kMostSampleBytes) return;
    throw Refusal(413, "fields_too_large",
                  is_sample ? "the speakers' samples are over the limit of 16 MiB"
                            : "the parameters are over the limit of 256 KiB");
  }

  const Options& limits_;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  double allowed_seconds_ = limits_.idle_timeout;
  bool in_audio_ = false;
  std::size_t audio_bytes_ = 0;
  std::size_t field_bytes_ = 0;
  std::size_t sample_bytes_ = 0;
};

}  // namespace

Upload receive(const httplib::ContentReader& read, const Options& limits) {
  Receiver receiver(limits);
  const bool is_whole = read(
      [&](const httplib::FormData& part) {
        return receiver.attempt(0, [&] { receiver.begin(part); });
      },
      [&](const char* bytes, std::size_t size) {
        return receiver.attempt(size, [&] { receiver.add({bytes, size}); });
      });
  if (receiver.fault) throw Refusal(*receiver.fault);
  if (!is_whole) throw Refusal(400, "invalid_form", "the form is malformed, cut short or stalled");
  return std::move(receiver.upload);
}

}  // namespace server
