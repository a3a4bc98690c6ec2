#include "cli/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <iostream>
#include <pinna/error.hpp>
#include <pinna/messages.hpp>
#include <system_error>

namespace cli {
namespace {

constexpr int kBarWidth = 20;
constexpr std::string_view kEraseLine = "\r\033[K";

std::size_t terminal_width() {
  winsize size{};
  return ::ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace

Console::Console(bool quiet)
    : is_quiet_(quiet),
      draws_(!quiet && ::isatty(STDERR_FILENO) != 0),
      prints_to_terminal_(::isatty(STDOUT_FILENO) != 0) {}

Console::~Console() {
  erase_bar();
}

void Console::erase_bar() {
  if (bar_is_shown_) std::cerr << kEraseLine;
  bar_is_shown_ = false;
}

void Console::print(std::string_view text) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  if (!(std::cout << text << std::flush)) {
    throw pinna::Error(pinna::ErrorCode::io, "cannot write to standard output: " +
                                                 std::generic_category().message(errno));
  }
}

void Console::say(std::string_view message) {
  const std::scoped_lock lock(mutex_);
  erase_bar();
  std::cerr << "pinna: " + pinna::printable(message) + '\n';
}

void Console::draw_bar(double fraction, const std::string& label) {
  const std::scoped_lock lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (!draws_ || (bar_is_shown_ && now < next_draw_)) return;
  next_draw_ = now + std::chrono::milliseconds(100);
  const auto percent = static_cast<int>(100 * std::clamp(fraction, 0.0, 1.0));
  const int filled = percent * kBarWidth / 100;
  const std::string line = '[' + std::string(filled, '#') + std::string(kBarWidth - filled, '-') +
                           "] " + std::to_string(percent) + "%  " + pinna::printable(label);
  std::cerr << std::string(kEraseLine) + line.substr(0, terminal_width() - 1);
  bar_is_shown_ = true;
}

// It must not wrap, so all from the East Asian scripts up count as two columns.
void Console::draw_caption(std::string_view settled, std::string_view pending) {
  const std::scoped_lock lock(mutex_);
  if (!draws_) return;
  std::size_t room = terminal_width() - 2;
  const auto end_of = [&room](const std::string& text) {
    std::size_t start = text.size();
    for (std::size_t at = start; at-- > 0;) {
      const auto byte = static_cast<unsigned char>(text[at]);
      if ((byte & 0xC0U) == 0x80) continue;
      const std::size_t columns = byte >= 0xE3 ? 2 : 1;
      if (columns > room) break;
      room -= columns;
      start = at;
    }
    return text.substr(start);
  };
  const std::string dimmed = end_of(pinna::printable(pending));
  std::cerr << std::string(kEraseLine) + end_of(pinna::printable(settled)) + " \033[2m" + dimmed +
                   "\033[0m";
  bar_is_shown_ = true;
}

}  // namespace cli
