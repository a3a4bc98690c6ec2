#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <string_view>

namespace cli {

/// Standard output and error, shared between threads. The bar is drawn on a terminal only, and
/// makes way for everything else.
class Console {
 public:
  explicit Console(bool quiet);
  ~Console();
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  /// To standard output. Throws `io` if that fails.
  void print(std::string_view text);

  [[nodiscard]] bool prints_to_terminal() const { return prints_to_terminal_; }

  /// Each writes a line to standard error. `note` does so only without --quiet.
  void say(std::string_view message);
  void warn(const std::string& message) { say("warning: " + message); }
  void note(std::string_view message) {
    if (!is_quiet_) say(message);
  }
  [[nodiscard]] bool is_quiet() const { return is_quiet_; }

  [[nodiscard]] bool draws() const { return draws_; }
  void draw_bar(double fraction, const std::string& label);
  /// In the place of the bar: the end of a line that is still growing, with `pending` dimmed.
  void draw_caption(std::string_view settled, std::string_view pending);

 private:
  void erase_bar();

  bool is_quiet_;
  bool draws_;
  bool prints_to_terminal_;
  std::mutex mutex_;
  bool bar_is_shown_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace cli
