#include "base/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/base_sink.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "pinna/messages.hpp"

namespace pinna {
namespace {

// Indexed by LogLevel.
constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn};

class HandlerSink final : public spdlog::sinks::base_sink<std::mutex> {
 public:
  void set_handler(LogHandler handler) {
    const std::scoped_lock lock(mutex_);
    handler_ = std::move(handler);
  }

 protected:
  void sink_it_(const spdlog::details::log_msg& message) override {
    if (!handler_) return;
    const auto level = std::ranges::find(kLevels, message.level) - kLevels.begin();
    handler_(static_cast<LogLevel>(level), {message.payload.data(), message.payload.size()});
  }
  void flush_() override {}

 private:
  LogHandler handler_;
};

// Kept out of spdlog's registry, which belongs to the host program.
struct Logging {
  std::shared_ptr<HandlerSink> sink = std::make_shared<HandlerSink>();
  spdlog::logger logger{"pinna", sink};
};

Logging& logging() {
  // Never destroyed: a static Transcriber may still log while the program exits.
  static auto* const instance = new Logging;
  return *instance;
}

}  // namespace

void set_log_handler(LogHandler handler, LogLevel level) {
  logging().sink->set_handler(std::move(handler));
  logging().logger.set_level(kLevels.at(static_cast<std::size_t>(level)));
}

void write_log(LogLevel level, std::string_view message) {
  const std::string line = printable(message);
  logging().logger.log(kLevels.at(static_cast<std::size_t>(level)), spdlog::string_view_t(line));
}

}  // namespace pinna
