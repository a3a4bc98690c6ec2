#include "models/parakeet/prior.hpp"

#include <ATen/ops/full.h>

#include <set>

#include "devices/fixture.hpp"
#include "search/transducer/language_prior.hpp"
#include "text/script.hpp"

namespace pinna::test {
namespace {

using text::Script;

class Priors : public SimulatedCheckpoints {
 protected:
  // Of windows in several languages, which share batches.
  static std::vector<std::string> hear(const char* device, int beam_size, bool no_graphs = false) {
    ModelOptions model{.model = random_checkpoint("parakeet_tdt_scripts"),
                       .device = device,
                       .precision = Precision::f32};
    model.no_graphs = no_graphs;
    Transcriber transcriber(model);
    TranscribeOptions options{.vad = false, .safeguards = false};
    options.beam_size = beam_size;
    std::vector<std::string> texts;
    // The first and the last batch have no prior, and so another graph.
    for (const auto& languages :
         std::vector<std::vector<const char*>>{{"auto"}, {"fr", "auto", "ru", "el"}, {"auto"}}) {
      std::vector<Job> jobs;
      for (const char* language : languages) {
        options.language = language;
        jobs.push_back(transcriber.submit(clips(1, 60000).front(), options));
      }
      for (const Job& job : jobs) texts.push_back(job.get().text);
    }
    return texts;
  }

  static std::set<Script> scripts_in(const std::string& text) {
    std::set<Script> scripts;
    for (const char32_t character : text::decode_utf8(text)) {
      scripts.insert(text::script_of(character));
    }
    scripts.erase(Script::none);
    return scripts;
  }
};

TEST_F(Priors, HoldEverySearchToTheLanguagesScript) {
  for (const int beam_size : {1, 3}) {
    const std::vector<std::string> texts = hear("cpu", beam_size);
    EXPECT_GT(scripts_in(texts[0]).size(), 1);
    EXPECT_EQ(scripts_in(texts[1]), std::set{Script::latin});
    EXPECT_EQ(texts[2], texts[0]);
    EXPECT_EQ(scripts_in(texts[3]), std::set{Script::cyrillic});
    EXPECT_EQ(scripts_in(texts[4]), std::set{Script::greek});
    for (const bool no_graphs : {false, true}) {
      EXPECT_EQ(hear("sim:2", beam_size, no_graphs), texts) << beam_size << no_graphs;
    }
  }
}

TEST_F(Priors, RuleAScriptOutInSixteenBitsToo) {
  Transcriber transcriber({.model = random_checkpoint("parakeet_tdt_scripts"),
                           .device = "sim:2",
                           .precision = Precision::f16});
  const auto texts = transcribe_together(transcriber, clips(2, 30000), {.language = "uk"});
  EXPECT_EQ(scripts_in(texts[0] + texts[1]), std::set{Script::cyrillic});
}

TEST_F(Priors, ActAsFarAsTheLanguageIsInDoubtAndOnlyChooseAmongLetters) {
  const DeviceScope scope{Device()};
  const nn::Context context(scope, at::kFloat, nullptr);
  parakeet::Config config(random_checkpoint("parakeet_tdt_scripts"));
  config.alphabet.spellings = {" the", " le", ".", ""};
  const parakeet::Prior prior(context, config);
  inference::Window window;
  window.options.prior = std::make_shared<search::LanguagePrior>(
      search::LanguagePrior{.leads = {1},
                            .margins = {1},
                            .latin_rivals = 1,
                            .rivals = {"en"},
                            .always = {0, 0, 0, 0},
                            .in_doubt = {-4, 0, 0, 0},
                            .in_latin_doubt = {0, 0, 0, 0}});
  const auto steered = [&](float lead) {
    const at::Tensor frames = at::full({1, 3, 1}, lead);
    frames[0][2].fill_(100);  // Padding.
    const at::Tensor logits = context.upload(std::array{5.0F, 3.0F, 4.0F, 4.0F, 9.0F});
    const inference::Window* const address = &window;
    prior.apply(logits.unsqueeze(0), prior.weigh(context, {&address, 1}, {frames, {2}}).weights);
    return context.download(logits);
  };
  using testing::ElementsAre;
  EXPECT_THAT(steered(1), ElementsAre(5, 3, 4, 4, 9));
  EXPECT_THAT(steered(0.75), ElementsAre(5, 4, 4, 4, 9));
  EXPECT_THAT(steered(-1), ElementsAre(3, 5, 4, 4, 9));
  window.speech = {{{0, 1}}};
  EXPECT_THAT(steered(1), ElementsAre(5, 3, 4, 4, 9));
  EXPECT_THAT(steered(-1), ElementsAre(3, 5, 2.5, 2.5, 9));

  const auto named = [&](float lead) {
    const inference::Window* const address = &window;
    search::WindowResult heard;
    prior.weigh(context, {&address, 1}, {at::full({1, 3, 1}, lead), {3}})
        .set_likeliest_language(0, window, heard);
    return heard.likeliest_language;
  };
  EXPECT_EQ(named(-0.5), "");
  EXPECT_EQ(named(-1.5), "en");
  window.speech.clear();
  EXPECT_EQ(named(-1.5), "");
}

}  // namespace
}  // namespace pinna::test
