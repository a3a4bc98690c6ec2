#include "engine/sections.hpp"

#include <algorithm>
#include <cmath>
#include <future>

#include "base/log.hpp"

namespace pinna::engine {

using audio::Flow;
using windowing::kBlockSamples;
using windowing::kLeadBlocks;
using windowing::kSectionBlocks;

namespace {

// Some codecs never decode the same after a seek, so after this many, tries get ever rarer.
constexpr int kMostMismatches = 2;

bool has_warning(const audio::ReadReport& report, const std::string& warning) {
  return std::ranges::count(report.warnings, warning) > 0;
}

// Every source of a recording gives the warnings about its container.
bool adds_nothing(const audio::ReadReport& report, const audio::ReadReport& known) {
  return report.gaps.empty() &&
         std::ranges::all_of(report.warnings, std::bind_front(has_warning, std::cref(known)));
}

double start_of(std::int64_t block) {
  return audio::seconds(block * static_cast<std::int64_t>(kBlockSamples));
}

// Equal blocks of a constant value would not show that two scanners are at the same time.
bool has_sound(const Blocks& blocks) {
  return std::ranges::any_of(blocks, [](const windowing::DetectedBlock& block) {
    return std::ranges::adjacent_find(block.samples, std::not_equal_to()) != block.samples.end();
  });
}

}  // namespace

// The first thread to call `scan` does the work.
class SectionedScanner::Section {
 public:
  Section(const SectionedScanner& owner, std::int64_t first)
      : reopen_(owner.reopen_),
        options_(owner.options_),
        help_(owner.help_),
        first_(first),
        weight_((std::ssize(owner.lanes()) + 1) / 2) {
    *help_.spare_sections -= weight_;
  }
  ~Section() { *help_.spare_sections += weight_; }
  Section(const Section&) = delete;
  Section& operator=(const Section&) = delete;

  void scan() {
    if (is_claimed_.exchange(true)) return;
    try {
      result_.set_value(scan_to_next_section());
    } catch (...) {
      result_.set_value({});  // If the error is real, the earlier scanner will meet it too.
    }
  }

  void abandon() { is_abandoned_ = is_claimed_ = true; }

  [[nodiscard]] std::int64_t first() const { return first_; }
  [[nodiscard]] bool is_scanned() const {
    return scanned_.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  }
  /// It has no blocks if the scan failed.
  Scanned take() { return scanned_.get(); }

 private:
  [[nodiscard]] Scanned scan_to_next_section() const {
    const std::int64_t lead = first_ - kLeadBlocks;
    auto source = reopen_();
    const auto reached = source->skip_towards(start_of(lead));
    if (!reached) return {};
    const auto unwanted = std::llround((start_of(lead) - *reached) * audio::kSampleRate);
    Scanned scanned{
        std::make_unique<Scanner>(std::move(source), options_, help_.clock, nullptr,
                                  Scanner::Start{lead, static_cast<std::size_t>(unwanted)})};
    while (scanned.flow == Flow::more && !is_abandoned_ &&
           std::ssize(scanned.blocks) <= kLeadBlocks + kSectionBlocks) {
      scanned.flow = scanned.scanner->read(scanned.blocks);
    }
    scanned.blocks.erase(
        scanned.blocks.begin(),
        scanned.blocks.begin() + std::min(kLeadBlocks, std::ssize(scanned.blocks)));
    return scanned;
  }

  audio::Reopener reopen_;
  ScanOptions options_;
  ReadingHelp help_;
  std::int64_t first_;
  std::int64_t weight_;
  std::atomic<bool> is_claimed_ = false;
  std::atomic<bool> is_abandoned_ = false;
  std::promise<Scanned> result_;
  std::future<Scanned> scanned_ = result_.get_future();
};

SectionedScanner::SectionedScanner(std::unique_ptr<audio::Source> source,
                                   const ScanOptions& options, ReadingHelp help)
    : options_(options),
      help_(std::move(help)),
      reopen_(help_.spare_sections ? source->reopener() : nullptr),
      scanned_{std::make_unique<Scanner>(std::move(source), options, help_.clock, help_.helpers)} {}

SectionedScanner::~SectionedScanner() {
  abandon_sections();
}

Flow SectionedScanner::read(Blocks& out) {
  auto& [scanner, blocks, flow] = scanned_;
  if (blocks.empty() && flow != Flow::ended) flow = scanner->read(blocks);
  if (blocks.empty()) return flow;
  if (position_ == 0) start_sections();
  if (!ahead_.empty() && ahead_.front()->first() == position_) cross_into_section();
  out = std::move(blocks.front());
  blocks.pop_front();
  ++position_;
  return Flow::more;
}

// The next section is started whatever the number of threads, so the text cannot depend on that.
void SectionedScanner::start_sections() {
  if (!reopen_) return;
  const double duration = source().expected_duration().value_or(0);
  while (start_of(started_ + kSectionBlocks + (2 * kLeadBlocks)) < duration &&
         (ahead_.empty() || (mismatches_ < kMostMismatches && *help_.spare_sections > 0))) {
    started_ += kSectionBlocks;
    const auto& section = ahead_.emplace_back(std::make_shared<Section>(*this, started_));
    if (help_.helpers == nullptr) continue;
    help_.helpers->run([weak = std::weak_ptr(section)] {
      if (const auto own = weak.lock()) own->scan();
    });
  }
}

void SectionedScanner::cross_into_section() {
  for (const auto& section : ahead_) {
    if (!ahead_.front()->is_scanned()) section->scan();
  }
  Scanned next = ahead_.front()->take();
  const bool can_tell = has_sound(scanned_.blocks.front());
  const audio::ReadReport so_far = report();
  const bool matches = can_tell && !next.blocks.empty() &&
                       next.blocks.front() == scanned_.blocks.front() &&
                       adds_nothing(next.scanner->source().report(), so_far);
  log(LogLevel::debug, "the section from ", start_of(position_), " s ",
      matches ? "takes over" : "is read again", "; ", ahead_.size(), " are being read ahead");
  ahead_.pop_front();
  if (matches) {
    scanned_ = std::move(next);
    earlier_ = so_far;
    mismatches_ = 0;
  } else if (can_tell && ++mismatches_ >= kMostMismatches) {
    abandon_sections();
    started_ = position_ + (kSectionBlocks << mismatches_);
  }
  start_sections();
}

audio::ReadReport SectionedScanner::report() const {
  audio::ReadReport later = source().report();
  std::erase_if(later.warnings, std::bind_front(has_warning, std::cref(earlier_)));
  audio::ReadReport all = earlier_;
  all.add(std::move(later));
  return all;
}

void SectionedScanner::abandon_sections() {
  for (const auto& section : ahead_) section->abandon();
  ahead_.clear();
}

}  // namespace pinna::engine
