// Cuts the function of a pass into regions that hold no barrier. A group runs one region for all
// its passes, then the region after the barrier that they reached.
#pragma once

#include <cstdint>
#include <vector>

namespace llvm {
class Function;
class Type;
}  // namespace llvm

namespace heddle::compiler {

class Optimizations;
class Optimizer;

// Points are where a pass can wait: 0 is the start, each barrier has a number, and this is the end.
inline constexpr std::uint32_t kEndPoint = ~0U;

// The function takes the parameters of the pass, the point to go on from, and the shared values in
// `reads`. It returns a struct of the point reached and the shared values in `writes`.
struct Region {
  llvm::Function* function = nullptr;
  std::vector<std::uint32_t> entries;
  std::vector<std::uint32_t> exits;
  std::vector<unsigned> reads;
  std::vector<unsigned> writes;
};

struct Regions {
  // The first holds the start.
  std::vector<Region> regions;
  // All passes surely reach the same barriers. Otherwise each must remember where it waits.
  bool inLockstep = false;
  // The points from 1 to this are yields. A pass goes on from those without waiting for the others.
  std::uint32_t yields = 0;
  // Of the values that are the same in all passes, and so are kept once for the group.
  std::vector<llvm::Type*> sharedTypes;
};

// What a pass needs after a barrier is kept in its memory, past `packetMemorySize`, which grows.
//
// rematerialization: a value is computed again instead if a few cheap instructions lead to it from
// parameters and shared values. Those instructions read no memory, cannot trap and are no `freeze`,
// so they give the same again.
Regions splitAtBarriers(llvm::Function& packet, std::uint64_t& packetMemorySize,
                        Optimizer& optimizer, Optimizations& optimizations);

// barrier-removal: a group that is one pass has nobody to wait for. Its accesses keep their order,
// since the vectorizer has seen the barriers and LLVM now sees the accesses of all lanes.
void removeBarriers(llvm::Function& packet);

}  // namespace heddle::compiler
