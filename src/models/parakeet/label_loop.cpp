#include "models/parakeet/label_loop.hpp"

#include <ATen/ops/add.h>
#include <ATen/ops/arange.h>
#include <ATen/ops/cat.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/gather.h>
#include <ATen/ops/sum.h>
#include <ATen/ops/take.h>
#include <ATen/ops/where.h>
#include <ATen/ops/zeros.h>

namespace pinna::parakeet {

LabelLoop::Rules::Rules(const nn::Context& context, const search::TransducerRules& rules) {
  const auto table = [&](std::int64_t rows, const auto& entry) {
    std::vector<std::int64_t> entries;
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const bool is_blank : {false, true}) {
        for (const std::int64_t each : rules.durations)
          entries.push_back(entry(row, each, is_blank));
      }
    }
    return context.upload(entries).view({rows, -1});
  };
  durations = table(1, [](auto /*row*/, auto duration, bool /*is_blank*/) { return duration; });
  leads = table(kLookAhead, [](auto offset, auto duration, bool is_blank) {
    const std::int64_t target = offset + std::max<std::int64_t>(duration, 1);
    return is_blank && target < kLookAhead ? target : offset;
  });
  advances = table(rules.max_symbols, [&](auto so_far, auto duration, bool is_blank) {
    return rules.moves_on(duration, is_blank, so_far) ? std::max<std::int64_t>(duration, 1) : 0;
  });
  symbols = table(rules.max_symbols, [&](auto so_far, auto duration, bool is_blank) {
    rules.moves_on(duration, is_blank, so_far);
    return so_far;
  });
}

LabelLoop::LabelLoop(const nn::Context& context, const Config& config,
                     const DecoderNetwork& network, std::int64_t rows)
    : config_(config),
      network_(network),
      rules_(context, config.transducer.rules),
      offsets_(at::arange(kLookAhead, rules_.leads.options())),
      first_state_(
          network.predictor(context, network.predictor.empty_state(context).unsqueeze(0),
                            context.upload(std::array{std::int64_t{config.alphabet.blank}}))),
      frames_(at::zeros({rows, config.frames(kMaxWindowSamples), config.transducer.width},
                        context.in_f32().options())),
      prior_(at::zeros({rows, 1, std::ssize(config.alphabet.spellings)}, frames_.options())),
      frame_(at::zeros({rows, 1}, rules_.leads.options())),
      symbols_(at::zeros({rows, 1}, rules_.leads.options())),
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
  const at::Tensor integers = at::empty({3, kSteps, frame_.size(0), 1}, frame_.options());
  const at::Tensor floats = at::empty({2, kSteps, frame_.size(0), 1}, choices_.options());
  const Record all{integers[0], integers[1], integers[2], floats[0], floats[1]};
  for (std::int64_t i = 0; i < kSteps; ++i) {
    step(context, has_prior,
         {all.frame[i], all.token[i], all.move[i], all.logprob[i], all.duration_sum[i]});
  }
  // The last term is 0, but turns a non-finite duration score into a NaN log-probability.
  all.logprob.add_(all.duration_sum.mul_(0));
  choices_.copy_(at::cat({all.frame, all.token, all.logprob, rules_.durations.take(all.move)}, 2));
}

void LabelLoop::step(const nn::Context& context, bool has_prior, Record record) const {
  const std::int64_t tokens = std::ssize(config_.alphabet.spellings);
  const std::int64_t blank = config_.alphabet.blank;
  const std::int64_t moves = rules_.leads.size(1);
  const std::int64_t rows = frame_.size(0);
  const at::Tensor ahead = frame_.add(offsets_).clamp_max_(frames_.size(1) - 1);
  at::Tensor sums = context.empty({rows, kLookAhead, frames_.size(2)});
  at::add_out(sums, frames_.gather(1, ahead.unsqueeze(2).expand_as(sums)), state_.slice(1, -1));
  const at::Tensor logits = network_.joint(context, sums.relu_());
  if (has_prior) network_.prior.apply(logits, prior_);
  const at::Tensor best_tokens = logits.slice(2, 0, tokens).argmax(2);
  const at::Tensor best_moves =
      logits.slice(2, tokens).argmax(2).add_(best_tokens.eq(blank), moves / 2);

  // Pointer jumping: each round doubles the hops followed, so offset 0 ends up at the next token,
  // or at the last blank in the look-ahead.
  at::Tensor leads =
      rules_.leads.expand({rows, -1, -1}).gather(2, best_moves.unsqueeze(2)).squeeze(2);
  for (std::int64_t hops = 1; hops < kLookAhead; hops *= 2) leads = leads.gather(1, leads);
  const at::Tensor offset = leads.narrow(1, 0, 1);

  at::add_out(record.frame, frame_, offset);
  at::gather_out(record.token, best_tokens, 1, offset);
  at::gather_out(record.move, best_moves, 1, offset);
  const at::Tensor scores =
      logits.gather(1, offset.unsqueeze(2).expand({-1, -1, logits.size(2)})).squeeze(1);
  at::gather_out(record.logprob, scores.slice(1, 0, tokens).log_softmax(1, at::kFloat), 1,
                 record.token);
  at::sum_out(record.duration_sum, scores.slice(1, tokens), 1, true, at::kFloat);

  const at::Tensor rule = record.move.add(symbols_.mul_(offset.eq(0)), moves);
  auto [frame, symbols, state] = std::tuple(frame_, symbols_, state_);
  at::add_out(frame, record.frame, rules_.advances.take(rule));
  at::take_out(symbols, rules_.symbols, rule);
  at::where_out(state, record.token.eq(blank).unsqueeze(2), state_,
                network_.predictor(context, state_, record.token.view(-1)));
}

search::TransducerWindow::Choice LabelLoop::choice(const at::Tensor& choices, std::int64_t step,
                                                   std::int64_t row) {
  const auto all = choices.accessor<float, 3>();
  const auto numbers = all[step][row];
  return {static_cast<std::int64_t>(numbers[0]), static_cast<std::int32_t>(numbers[1]), numbers[2],
          static_cast<std::int64_t>(numbers[3])};
}

}  // namespace pinna::parakeet
