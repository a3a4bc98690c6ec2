#include "corpus/row_counter.hpp"

#include <sys/resource.h>

#include "base/error.hpp"
#include "base/log.hpp"
#include "base/thread.hpp"

namespace pinna::corpus {

RowCounter::RowCounter(const BatchOptions& options, const ResultIndex& results)
    : thread_(start_thread([this, &options, &results](const std::stop_token& stop) {
        // On Linux this lowers only this thread's priority. Preempting one compute thread would
        // stall all of them.
        ::setpriority(PRIO_PROCESS, 0, std::max(::getpriority(PRIO_PROCESS, 0), 10));
        try {
          Claims done(results);
          for (manifest::Reader reader(options.manifest, options.reading);
               const auto row = reader.next();) {
            if (stop.stop_requested()) return;
            if (!belongs_to(*row, options.shard) || done.take(row->key) != nullptr) continue;
            ++totals_.rows;
            totals_.weight += weight_of(*row);
          }
          is_done_ = true;
        } catch (...) {
          log(LogLevel::warning, "the rows cannot be counted: ", current_error().what());
        }
      })) {}

}  // namespace pinna::corpus
