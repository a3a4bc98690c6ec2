#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory>
#include <new>

namespace pinna::kernels {

constexpr std::size_t divide_up(std::size_t value, std::size_t unit) {
  return (value + unit - 1) / unit;
}

constexpr std::size_t round_up(std::size_t value, std::size_t unit) {
  return divide_up(value, unit) * unit;
}

/// Uninitialised memory that starts on a cache line.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(std::size_t size)
      : data_(static_cast<T*>(::operator new(size * sizeof(T), kAlignment))), size_(size) {}

  /// For long-lived memory that may never be filled. Only the pages that are written become
  /// resident, whereas the heap would hand out resident pages and then have to grow.
  static Buffer lazily_mapped(std::size_t size) {
    const std::size_t bytes = size * sizeof(T);
    void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) throw std::bad_alloc();
    Buffer buffer;
    buffer.data_ = {static_cast<T*>(pages), Free{bytes}};
    buffer.size_ = size;
    return buffer;
  }

  [[nodiscard]] T* data() { return data_.get(); }
  [[nodiscard]] const T* data() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Ensures capacity for at least `size` elements. The contents are not preserved.
  T* reserve(std::size_t size) {
    if (size > size_) *this = Buffer(size);
    return data();
  }

 private:
  static constexpr std::align_val_t kAlignment{64};
  struct Free {
    void operator()(T* memory) const {
      mapped_bytes > 0 ? void(munmap(memory, mapped_bytes)) : ::operator delete(memory, kAlignment);
    }

    std::size_t mapped_bytes;
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace pinna::kernels
