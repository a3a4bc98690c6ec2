#include "models/parakeet/prior.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/zeros.h>

#include <cmath>
#include <set>

#include "search/transducer/language_prior.hpp"
#include "text/script.hpp"

namespace pinna::parakeet {
namespace {

// A model that is unsure of the language spreads probability over several spellings, so the blank
// wins and whole sentences are lost. This bonus, in nats, offsets that. It applies only to detected
// speech, because in music it would cause hallucinations.
constexpr float kLetterBonus = 1.5F;

at::Tensor mean_frames(const nn::Context& context, const runner::Encoded& encoded) {
  const at::Tensor lengths = context.upload(encoded.lengths).unsqueeze(1);
  const at::Tensor is_padding = at::arange(encoded.states.size(1), lengths.options()).ge(lengths);
  return encoded.states.masked_fill(is_padding.unsqueeze(2), 0)
      .sum(1, false, at::kFloat)
      .div_(lengths);
}

}  // namespace

Prior::Prior(const nn::Context& context, const Config& config) {
  std::vector<std::int64_t> flags;
  flags.reserve(config.alphabet.spellings.size());
  for (const std::string& spelling : config.alphabet.spellings) {
    flags.push_back(text::script_of(spelling) == text::Script::none ? 1 : 0);
  }
  has_no_letter_ = context.upload(flags).to(at::kBool);
}

Prior::Biases Prior::weigh(const nn::Context& context, runner::Windows windows,
                           const runner::Encoded& encoded) const {
  std::set<const search::LanguagePrior*> priors;
  for (const inference::Window* window : windows) priors.insert(window->options.prior.get());
  priors.erase(nullptr);
  if (priors.empty()) return {};

  const nn::Context wide = context.in_f32();
  const at::Tensor means = mean_frames(wide, encoded);
  at::Tensor weights = at::zeros({means.size(0), has_no_letter_.size(0)}, wide.options());
  at::Tensor rivals = at::zeros({means.size(0)}, wide.options());
  for (const search::LanguagePrior* prior : priors) {
    std::vector<float> takes_it;
    std::vector<float> bonuses;
    for (const inference::Window* window : windows) {
      takes_it.push_back(window->options.prior.get() == prior ? 1 : 0);
      bonuses.push_back(search::has_sure_speech(window->speech) ? kLetterBonus : 0);
    }
    const at::Tensor leads = means.mm(wide.upload(prior->leads).view({-1, means.size(1)}).t());
    const at::Tensor doubts = wide.upload(prior->margins).sub(leads).clamp_(0, 1);
    const at::Tensor latin_doubt =
        doubts.narrow(1, 0, static_cast<std::int64_t>(prior->latin_rivals)).amax(1, true);
    const at::Tensor own = wide.upload(prior->in_doubt)
                               .sub(wide.upload(bonuses).unsqueeze(1).mul(has_no_letter_))
                               .mul_(doubts.amax(1, true))
                               .add_(wide.upload(prior->in_latin_doubt).mul(latin_doubt.gt(0)))
                               .add_(wide.upload(prior->always));
    const at::Tensor is_taken = wide.upload(takes_it);
    weights.add_(own.mul_(is_taken.unsqueeze(1)));
    const auto [lead, rival] = leads.min(1);
    rivals.addcmul_(is_taken, rival.masked_fill(lead.gt(-1), -1));
  }
  return {weights, context.scope().start_download(rivals)};
}

// Without detected speech the mean frame may be mostly silence, which resembles any language.
void Prior::Biases::set_likeliest_language(std::int64_t index, const inference::Window& window,
                                           search::WindowResult& result) const {
  if (!rivals || !window.options.prior || !search::has_sure_speech(window.speech)) return;
  const float row = rivals->get().const_data_ptr<float>()[index];
  if (row >= 0) result.likeliest_language = window.options.prior->rivals.at(std::lround(row));
}

// Letter tokens are then shifted so that their best logit is unchanged. The penalties thus only
// choose among letter tokens, and never turn a foreign word into a blank or punctuation.
void Prior::apply(const at::Tensor& logits, const at::Tensor& weights) const {
  const at::Tensor tokens = logits.narrow(-1, 0, has_no_letter_.size(0));
  const at::Tensor letters = tokens.masked_fill(has_no_letter_, search::kRuledOut);
  const at::Tensor best = letters.amax(-1, true);
  const at::Tensor lift = best.sub(letters.add_(weights).amax(-1, true));
  tokens.add_(weights).addcmul_(lift, has_no_letter_.logical_not());
}

}  // namespace pinna::parakeet
