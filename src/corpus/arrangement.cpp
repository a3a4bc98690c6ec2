#include "corpus/arrangement.hpp"

#include <fcntl.h>

#include <map>

#include "base/log.hpp"

namespace pinna::corpus {

Arrangement::Arrangement(const std::filesystem::path& manifest, Shard shard,
                         const ResultIndex& results, const Heartbeat& heartbeat) {
  constexpr std::size_t kNamed = 3;
  Claims claims(results);
  ManifestReader reader(manifest);
  order.reserve(results.lines.size());
  for (std::size_t count = 1; const auto row = reader.next(); ++count) {
    if (count % 4096 == 0) heartbeat();
    if (!belongs_to(*row, shard)) continue;
    if (const StoredLine* line = claims.take(row->key)) {
      order.push_back(line);
      ++(line->failed ? failed : done);
    } else if (++missing <= kNamed) {
      first_missing.push_back(row->line > 0 ? concat("line ", row->line) : row->file);
    }
  }
  for (const auto& [line, is_double] : claims.leftovers()) {
    if (line->failed) continue;
    order.push_back(line);
    ++strays;
    doubled += is_double ? 1 : 0;
  }
  std::ranges::sort(std::span(order).last(strays), {}, [](const StoredLine* line) {
    return std::pair(std::uint32_t{line->file}, line->offset);
  });
}

void write_lines(const ResultIndex& results, const Order& order, const StateFolder& state,
                 const Heartbeat& heartbeat) {
  constexpr std::size_t kMostOpen = 512;
  constexpr std::size_t kBlockBytes = 1 << 20;
  const auto fill = [&](const File& file) {
    std::map<std::uint32_t, File> open;
    std::string block;
    for (const StoredLine* line : order) {
      const std::uint32_t number = line->file;
      if (open.size() == kMostOpen && !open.contains(number)) open.erase(open.begin());
      const File& source = open.try_emplace(number, results.files[number], O_RDONLY).first->second;
      (block += source.bytes_at(line->offset, line->size)) += '\n';
      if (block.size() < kBlockBytes) continue;
      file.write(std::exchange(block, {}));
      heartbeat();
    }
    file.write(block);
    if (const auto old = status(state.output()); exists(old)) {
      permissions(file.path(), old.permissions());
    }
  };
  replace_file(state.output(), fill, state.fresh_temporary());
}

}  // namespace pinna::corpus
