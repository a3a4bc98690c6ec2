#include "binding.hpp"

namespace binding {
namespace {

template <class Value>
nb::class_<Value> bind_value(nb::module_& module, const char* name) {
  return nb::class_<Value>(module, name).def("__repr__", [name](nb::handle self) {
    return nb::module_::import_("pinna._values").attr("describe")(name, self);
  });
}

template <class Value>
nb::class_<Value> bind_comparable(nb::module_& module, const char* name) {
  return bind_value<Value>(module, name).def("__eq__", std::equal_to<Value>(), nb::is_operator());
}

}  // namespace

void bind_results(nb::module_& module) {
  using namespace pinna;
  using namespace nb::literals;
  bind_comparable<Word>(module, "Word")
      .def_ro("start", &Word::start)
      .def_ro("end", &Word::end)
      .def_ro("text", &Word::text)
      .def_ro("probability", &Word::probability)
      .def_ro("speaker", &Word::speaker);
  bind_comparable<Segment>(module, "Segment")
      .def_ro("start", &Segment::start)
      .def_ro("end", &Segment::end)
      .def_ro("text", &Segment::text)
      .def_ro("avg_logprob", &Segment::avg_logprob)
      .def_ro("words", &Segment::words)
      .def_ro("channel", &Segment::channel)
      .def_ro("language", &Segment::language)
      .def_ro("emotion", &Segment::emotion)
      .def_ro("event", &Segment::event)
      .def_ro("tokens", &Segment::tokens)
      .def_ro("temperature", &Segment::temperature)
      .def_ro("no_speech_prob", &Segment::no_speech_prob)
      .def_ro("tags", &Segment::tags)
      .def_ro("speaker", &Segment::speaker);
  bind_comparable<Gap>(module, "Gap")
      .def_ro("start", &Gap::start)
      .def_ro("end", &Gap::end)
      .def_prop_ro("reason", [](const Gap& gap) { return to_string(gap.reason); })
      .def_ro("channel", &Gap::channel);
  bind_comparable<LiveEvent>(module, "LiveEvent")
      .def_prop_ro(
          "type",
          [](const LiveEvent& event) {
            return std::array{"speech", "words", "segment", "flushed", "warning", "gap"}.at(
                static_cast<std::size_t>(event.type));
          })
      .def_ro("heard", &LiveEvent::heard)
      .def_ro("words", &LiveEvent::words)
      .def_ro("text", &LiveEvent::text)
      .def_ro("pending", &LiveEvent::pending)
      .def_ro("segment", &LiveEvent::segment)
      .def_ro("gap", &LiveEvent::gap);
  bind_comparable<Turn>(module, "Turn")
      .def_ro("start", &Turn::start)
      .def_ro("end", &Turn::end)
      .def_ro("speaker", &Turn::speaker)
      .def_ro("channel", &Turn::channel);
  bind_comparable<Speaker>(module, "Speaker")
      .def(nb::init<std::string, std::vector<float>>(), "name"_a, "voice"_a)
      .def_ro("name", &Speaker::name)
      .def_ro("voice", &Speaker::voice)
      .def("__reduce__", [](nb::handle self) {
        return nb::make_tuple(self.type(), nb::make_tuple(self.attr("name"), self.attr("voice")));
      });
  bind_comparable<Alternative>(module, "Alternative")
      .def_ro("text", &Alternative::text)
      .def_ro("score", &Alternative::score)
      .def_ro("acoustic", &Alternative::acoustic)
      .def_ro("lm", &Alternative::lm)
      .def_ro("words", &Alternative::words);
  bind_comparable<NbestList>(module, "NbestList")
      .def_ro("start", &NbestList::start)
      .def_ro("end", &NbestList::end)
      .def_ro("channel", &NbestList::channel)
      .def_ro("alternatives", &NbestList::alternatives);
  const SubtitleOptions usual;
  bind_comparable<Transcript>(module, "Transcript")
      .def_ro("duration", &Transcript::duration)
      .def_ro("language", &Transcript::language)
      .def_ro("language_probability", &Transcript::language_probability)
      .def_ro("text", &Transcript::text)
      .def_ro("segments", &Transcript::segments)
      .def_ro("warnings", &Transcript::warnings)
      .def_ro("complete", &Transcript::complete)
      .def_ro("gaps", &Transcript::gaps)
      .def_ro("nbest", &Transcript::nbest)
      .def_ro("turns", &Transcript::turns)
      .def_ro("speakers", &Transcript::speakers)
      .def(
          "render",
          [](const Transcript& self, const std::string& format, std::string_view file, int width,
             int lines, double seconds, double speed, double gap) {
            return render(format_named(format), file, self, {width, lines, seconds, speed, gap});
          },
          "format"_a, "file"_a = "-", nb::kw_only(), "max_line_width"_a = usual.max_line_width,
          "max_lines"_a = usual.max_lines, "max_cue_seconds"_a = usual.max_cue_seconds,
          "max_cps"_a = usual.max_cps, "min_gap"_a = usual.min_gap)
      .def_static(
          "from_json", [](std::string_view json) { return read_transcript(json).transcript; },
          "json"_a, WithoutGil())
      .def("corrected", correct, "text"_a, WithoutGil())
      .def(
          "edited",
          [](const Transcript& self, std::map<std::string, std::string> rename, bool fillers,
             std::vector<std::string> replace) {
            return edit(self, {std::move(rename), fillers, std::move(replace)});
          },
          nb::kw_only(), "rename"_a = nb::dict(), "fillers"_a = true, "replace"_a = nb::list(),
          WithoutGil());
  bind_value<Detection>(module, "Detection")
      .def_ro("duration", &Detection::duration)
      .def_ro("language", &Detection::language)
      .def_ro("language_probability", &Detection::language_probability)
      .def_ro("speech", &Detection::speech)
      .def_ro("complete", &Detection::complete)
      .def_ro("gaps", &Detection::gaps);
  bind_value<ListedModel>(module, "ListedModel")
      .def_ro("name", &ListedModel::name)
      .def_ro("short_names", &ListedModel::short_names)
      .def_ro("cached_bytes", &ListedModel::cached_bytes);
  bind_value<BatchProgress>(module, "BatchProgress")
      .def_ro("done", &BatchProgress::done)
      .def_ro("incomplete", &BatchProgress::incomplete)
      .def_ro("failed", &BatchProgress::failed)
      .def_ro("earlier", &BatchProgress::earlier)
      .def_ro("total", &BatchProgress::total)
      .def_ro("audio_seconds", &BatchProgress::audio_seconds)
      .def_ro("elapsed_seconds", &BatchProgress::elapsed_seconds)
      .def_ro("seconds_left", &BatchProgress::seconds_left)
      .def_ro("finished", &BatchProgress::finished);
}

}  // namespace binding
