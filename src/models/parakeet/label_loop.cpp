#include "models/parakeet/label_loop.hpp"

#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

namespace pinna::parakeet {

LabelLoop::LabelLoop(const nn::Context& context, const Config& config,
                     const DecoderNetwork& network, std::int64_t rows)
    : config_(config),
      network_(network),
      durations_(context.upload(config.transducer.rules.durations)),
      offsets_(at::arange(kLookAhead, durations_.options())),
      first_state_(
          network.predictor(context, network.predictor.empty_state(context).unsqueeze(0),
                            context.upload(std::array{std::int64_t{config.alphabet.blank}}))),
      frames_(at::zeros({rows, config.frames(kMaxWindowSamples), config.transducer.width},
                        context.in_f32().options())),
      prior_(at::zeros({rows, 1, std::ssize(config.alphabet.spellings)}, frames_.options())),
      frame_(at::zeros({rows, 1}, durations_.options())),
      symbols_(at::zeros({rows, 1}, durations_.options())),
      state_(context.empty({rows, first_state_.size(1), first_state_.size(2)})),
      choices_(at::zeros({kSteps, rows, 4}, frames_.options())) {}

void LabelLoop::begin(const at::Tensor& frames, const at::Tensor& prior) const {
  frames_.narrow(0, 0, frames.size(0)).narrow(1, 0, frames.size(1)).copy_(frames);
  if (prior.defined()) prior_.narrow(0, 0, prior.size(0)).copy_(prior.unsqueeze(1));
  frame_.zero_();
  symbols_.zero_();
  state_.copy_(first_state_);
}

void LabelLoop::run(const nn::Context& context, bool has_prior) const {
  for (std::int64_t i = 0; i < kSteps; ++i) choices_[i].copy_(step(context, has_prior));
}

at::Tensor LabelLoop::step(const nn::Context& context, bool has_prior) const {
  const std::int64_t tokens = std::ssize(config_.alphabet.spellings);
  const std::int64_t blank = config_.alphabet.blank;
  const at::Tensor ahead = frame_.add(offsets_).clamp_max_(frames_.size(1) - 1);
  const at::Tensor result = frames_.gather(1, ahead.unsqueeze(2).expand({-1, -1, frames_.size(2)}));
  const at::Tensor logits = network_.joint(context, result.add_(state_.slice(1, -1)).relu_());
  if (has_prior) network_.prior.apply(logits, prior_);
  const at::Tensor best_tokens = logits.slice(2, 0, tokens).argmax(2);
  const at::Tensor best_durations =
      durations_.index_select(0, logits.slice(2, tokens).argmax(2).view(-1)).view_as(best_tokens);

  // Pointer jumping: a blank points at the frame that it skips to, and any other token at itself.
  // Each round doubles the hops followed, so offset 0 ends up at the next token, or at the last
  // blank in the look-ahead.
  const at::Tensor targets = best_durations.clamp_min(1).add_(offsets_);
  at::Tensor leads =
      at::where(best_tokens.eq(blank).logical_and_(targets.lt(kLookAhead)), targets, offsets_);
  for (std::int64_t hops = 1; hops < kLookAhead; hops *= 2) leads = leads.gather(1, leads);
  const at::Tensor offset = leads.narrow(1, 0, 1);

  const at::Tensor token = best_tokens.gather(1, offset);
  const at::Tensor duration = best_durations.gather(1, offset);
  const at::Tensor scores = logits.gather(1, offset.unsqueeze(2).expand({-1, -1, logits.size(2)}))
                                .squeeze(1)
                                .to(at::kFloat);
  // The last term is 0, but turns a non-finite duration score into a NaN log-probability.
  const at::Tensor logprob = scores.slice(1, 0, tokens)
                                 .log_softmax(1)
                                 .gather(1, token)
                                 .add_(scores.slice(1, tokens).sum(1, true).mul_(0));
  at::Tensor choices = at::cat({frame_.add_(offset), token, logprob, duration}, 1);

  const at::Tensor is_blank = token.eq(blank);
  symbols_.masked_fill_(offset.gt(0), 0).add_(1);
  const at::Tensor moves = symbols_.eq(config_.transducer.rules.max_symbols)
                               .logical_or_(duration.gt(0))
                               .logical_or_(is_blank);
  frame_.add_(duration.clamp_min(1).mul_(moves));
  symbols_.masked_fill_(moves, 0);
  state_.copy_(at::where(is_blank.unsqueeze(2), state_,
                         network_.predictor(context, state_, token.view(-1))));
  return choices;
}

search::TransducerWindow::Choice LabelLoop::choice(const at::Tensor& choices, std::int64_t step,
                                                   std::int64_t row) {
  const auto all = choices.accessor<float, 3>();
  const auto numbers = all[step][row];
  return {static_cast<std::int64_t>(numbers[0]), static_cast<std::int32_t>(numbers[1]), numbers[2],
          static_cast<std::int64_t>(numbers[3])};
}

}  // namespace pinna::parakeet
