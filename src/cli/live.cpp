#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <charconv>
#include <thread>

#include "cli/engine_arguments.hpp"
#include "cli/inputs.hpp"
#include "cli/interrupt.hpp"
#include "cli/microphone.hpp"
#include "cli/options.hpp"
#include "cli/output_arguments.hpp"
#include "cli/run_progress.hpp"
#include "cli/subcommand.hpp"

namespace cli {
namespace {

using namespace std::chrono_literals;

// Waits at most 10 ms. Returns nullopt at the end of the input.
using ReadBytes = std::function<std::optional<std::string>()>;

bool parse_integer(std::string_view text, int& number) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end();
}

pinna::SampleLayout parse_layout(const std::string& text) {
  const std::vector<std::string> parts = split(text, ':');
  std::string names;
  for (int i = 0; i < pinna::kSampleFormats; ++i) {
    pinna::SampleLayout layout{.format = static_cast<pinna::SampleFormat>(i)};
    (names += ' ') += to_string(layout.format);
    if ((parts.size() == 2 || parts.size() == 3) && parts[0] == to_string(layout.format) &&
        parse_integer(parts[1], layout.rate) &&
        (parts.size() == 2 || parse_integer(parts[2], layout.channels)))
      return layout;
  }
  throw CLI::ValidationError("--raw", "it is FORMAT:RATE[:CHANNELS], with a format of:" + names);
}

ReadBytes bytes_of_input(const std::string& name) {
  const auto fault = [name] {
    return pinna::Error(pinna::ErrorCode::io,
                        "cannot read " + name + ": " + std::generic_category().message(errno));
  };
  const int input = name == "-" ? STDIN_FILENO : ::open(name.c_str(), O_RDONLY | O_NONBLOCK);
  if (input < 0) throw fault();
  return [input, fault]() -> std::optional<std::string> {
    pollfd waiting{.fd = input, .events = POLLIN, .revents = 0};
    if (::poll(&waiting, 1, 10) <= 0) return "";
    std::string bytes(1U << 16U, 0);
    const ssize_t count = ::read(input, bytes.data(), bytes.size());
    if (count < 0) throw fault();
    return count > 0 ? std::optional(bytes.substr(0, count)) : std::nullopt;
  };
}

ReadBytes bytes_of_microphone() {
  return [microphone = Microphone()]() mutable {
    std::this_thread::sleep_for(10ms);
    return microphone.read();
  };
}

// On a terminal, the open utterance is redrawn until it becomes a line.
class Captions {
 public:
  Captions(const OutputArguments& arguments, Console& console)
      : console_(console), render_(arguments.formats.front(), arguments.subtitles) {}

  void open() { console_.print(render_.opening()); }

  [[nodiscard]] Status status() const { return status_; }

  void show(const pinna::LiveEvent& event) {
    using enum pinna::LiveEvent::Type;
    if (event.type == warning) return console_.warn(event.text);
    console_.print(render_(event));
    if (event.type == gap) {
      if (event.gap.reason == pinna::Gap::Reason::unreadable) status_ = Status::incomplete;
      return;
    }
    if (event.type != words) return settled_.clear();
    settled_ += event.text;
    if (console_.prints_to_terminal()) console_.draw_caption(settled_, event.pending);
  }

 private:
  Console& console_;
  pinna::LiveRenderer render_;
  std::string settled_;
  Status status_ = Status::complete;
};

class LiveCommand final : public Subcommand {
 public:
  void add_options(CLI::App& app) override {
    engine_.model.keep_warm = 60;
    auto* input = app.add_option("INPUT", input_, "A pipe or a file; by default standard input")
                      ->configurable(false);
    app.option_defaults()->group("Live");
    auto* raw = app.add_option_function<std::string>(
                       "--raw", [this](const std::string& text) { raw_ = parse_layout(text); },
                       "The input is raw samples, such as s16le:16000")
                    ->type_name("FORMAT:RATE[:CHANNELS]");
    app.add_flag("--real-time", options_.real_time,
                 "The samples arrive in real time, so take longer steps to keep up")
        ->needs(raw);
    app.add_flag("--microphone", from_microphone_, "Record from the default input")
        ->excludes(input, raw);
    app.add_option("--pause", options_.pause, "The seconds of silence that end an utterance")
        ->capture_default_str();
    app.add_option("--step", options_.step,
                   "The seconds between runs of the model; by default 0.5, or 1.15 for Whisper");
    engine_.add_options(app, pinna::Use::live);
    output_.add_format_option(app, "txt, jsonl, srt or vtt");
    output_.add_subtitle_options(app);
  }

  Status run(const CLI::App& /*app*/, Console& console) override {
    if (output_.formats.size() > 1) refuse("pinna live writes one format");
    Captions captions(output_, console);
    engine_.settle_speakers();
    pinna::Transcriber transcriber = load_model(engine_.model, console);
    const pinna::TranscribeOptions asked = engine_.with_known_speakers(transcriber);
    options_.real_time |= from_microphone_;
    ReadBytes read;
    if (raw_ || from_microphone_) read = raw_ ? bytes_of_input(input_) : bytes_of_microphone();
    pinna::LiveStream stream =
        read ? transcriber.live(raw_.value_or(pinna::SampleLayout()), asked, options_)
             : transcriber.live_from(Input{input_}.audio(), asked, options_);
    finish_on_signal();
    captions.open();
    while (true) {
      std::optional<std::string> bytes = "";
      const bool reads = read && stream.wait_for_room(0ms);
      if (reads) bytes = read();
      if (is_asked_to_finish() || !bytes) {
        stream.close();
        read = nullptr;
      } else if (reads) {
        stream.push_bytes(*bytes);
      }
      for (auto wait = reads ? 0ms : 10ms; stream.wait_for_event(wait); wait = 0ms) {
        const auto event = stream.next_event();
        if (!event) return captions.status();
        captions.show(*event);
      }
    }
  }

 private:
  std::string input_ = "-";
  std::optional<pinna::SampleLayout> raw_;
  bool from_microphone_ = false;
  pinna::LiveOptions options_;
  EngineArguments engine_;
  OutputArguments output_;
};

}  // namespace

std::unique_ptr<Subcommand> make_live() {
  return std::make_unique<LiveCommand>();
}

}  // namespace cli
