#pragma once

namespace pinna::device {

/// Sets how many threads ATen's CPU operators use when called from this thread, and no other.
void set_aten_threads(int threads);

/// Restricts ATen's CPU operators to the calling thread for this object's lifetime.
class OneAtenThread {
 public:
  OneAtenThread();
  ~OneAtenThread() { set_aten_threads(before_); }
  OneAtenThread(const OneAtenThread&) = delete;
  OneAtenThread& operator=(const OneAtenThread&) = delete;

 private:
  int before_;
};

}  // namespace pinna::device
