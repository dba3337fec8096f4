#include "compiler/cpu/target/aarch64/neoverse.h"

namespace heddle::compiler {

Tuning neoverseTuning(unsigned registerBytes) {
  Tuning tuning = usualTuning();
  // The cores have two to four vector units with a latency of two cycles. Each takes 128 bits, and
  // they pair up for wider registers.
  const bool isWide = registerBytes > 16;
  tuning.vectorWork = isWide ? 0.5 : 0.35;
  tuning.operationsInFlight = isWide ? 4 : 6;
  tuning.floatLatency = 3;
  tuning.compare = {tuning.vectorWork, 2};
  tuning.multiply = {1, 4};
  tuning.floatDivide = isWide ? Cost{10, 11} : Cost{6, 10};
  // A gather is a load for each lane.
  tuning.gatherPerLane = 1;
  tuning.gatherLatency = 14;
  // A load takes its bytes from a store only if they lie in one half of it.
  tuning.storeForwardingBytes = 16;
  // A lookup in four registers takes as long as three in one.
  if (!isWide) tuning.maxHotTablePermutes = 4;
  return tuning;
}

}  // namespace heddle::compiler
