#include "binding.hpp"

namespace binding {
namespace {

template <class Options, class Enum>
void bind_choice(nb::class_<Options>& options, const char* name, Enum Options::* member,
                 int count) {
  options.def_prop_rw(
      name, [member](const Options& self) { return to_string(self.*member); },
      [member, count](Options& self, const std::string& chosen) {
        self.*member = choice<Enum>(chosen, count);
      });
}

}  // namespace

void bind_options(nb::module_& module) {
  using Model = pinna::ModelOptions;
  nb::class_<Model> model(module, "ModelOptions");
  bind_choice(model, "precision", &Model::precision, 5);
  model.def(nb::init<>())
      .def_rw("model", &Model::model)
      .def_rw("device", &Model::device)
      .def_rw("encoder_device", &Model::encoder_device)
      .def_rw("decoder_device", &Model::decoder_device)
      .def_rw("batch_size", &Model::batch_size)
      .def_rw("threads", &Model::threads)
      .def_rw("memory_limit", &Model::memory_limit)
      .def_rw("interleave", &Model::interleave)
      .def_rw("graphs", &Model::graphs)
      .def_rw("lm", &Model::lm)
      .def_rw("lm_device", &Model::lm_device)
      .def_rw("staged", &Model::staged);

  using Options = pinna::TranscribeOptions;
  nb::class_<Options> options(module, "TranscribeOptions");
  bind_choice(options, "task", &Options::task, 2);
  options.def(nb::init<>())
      .def_rw("language", &Options::language)
      .def_rw("language_per_window", &Options::language_per_window)
      .def_rw("timestamps", &Options::timestamps)
      .def_rw("word_timestamps", &Options::word_timestamps)
      .def_rw("vad", &Options::vad)
      .def_rw("vad_threshold", &Options::vad_threshold)
      .def_rw("safeguards", &Options::safeguards)
      .def_rw("beam_size", &Options::beam_size)
      .def_rw("prompt", &Options::prompt)
      .def_rw("hotwords", &Options::hotwords)
      .def_rw("hotword_boost", &Options::hotword_boost)
      .def_rw("channel", &Options::channel)
      .def_rw("split_channels", &Options::split_channels)
      .def_rw("lm_weight", &Options::lm_weight)
      .def_rw("word_bonus", &Options::word_bonus)
      .def_rw("nbest", &Options::nbest)
      .def_rw("beam_threshold", &Options::beam_threshold)
      .def_rw("lexicon", &Options::lexicon)
      .def_rw("itn", &Options::itn);
}

}  // namespace binding
