#include "device/threads.hpp"

#include <ATen/Parallel.h>
#include <omp.h>

namespace pinna::device {

// at::set_num_threads would change the host program's threads too.
void set_aten_threads(int threads) {
  at::get_num_threads();  // ATen's first use on a thread would undo the next line.
  omp_set_num_threads(threads);
}

OneAtenThread::OneAtenThread() : before_(at::get_num_threads()) {
  set_aten_threads(1);
}

}  // namespace pinna::device
