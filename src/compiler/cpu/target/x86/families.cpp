#include "compiler/cpu/target/x86/families.h"

namespace heddle::compiler {

Tuning intelTuning(Level level) {
  Tuning tuning = usualTuning();
  // There are three vector units with a latency of one cycle, and one of them is unavailable while
  // 512-bit instructions run.
  tuning.operationsInFlight = level == Level::Avx512 ? 2 : 3;
  // These cores measure faster with it, although the current tile needs the L1 cache too.
  tuning.fetchesTilesToFirstCache = true;
  return tuning;
}

}  // namespace heddle::compiler
