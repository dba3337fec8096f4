#pragma once

#include "program.h"
#include "random.h"

namespace heddle::differential {

// Mends each fault that the reference finds, and nothing else. So `i + 1` stays signed where it
// never overflows, and `a[i]` stays unguarded where no active work-item strays: the compiler gets
// the same freedom as with real kernels. False if the program is beyond repair.
bool repair(Program& program, Random& random);

}  // namespace heddle::differential
