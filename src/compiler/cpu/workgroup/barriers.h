// Barrier splitting. Cuts a packet's function into barrier-free regions. A group runs one region
// for all its packets, and then the region after the barrier that they reached.
//
//   a(); barrier(); b();   ->   for (each packet) a(); for (each packet) b();
//
// Values that are live across a barrier are saved and restored. This follows the continuation-based
// scheme of Karrenberg and Hack, "Improving Performance of OpenCL on CPUs", CC 2012.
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

// A point is a place where a packet can wait. Point 0 is the kernel's start, each yield and barrier
// has a number of its own, and kEndPoint is the kernel's end.
inline constexpr std::uint32_t kEndPoint = ~0U;

// `function` takes the packet's parameters, the point to resume from, and the shared values in
// `reads`. It returns a struct of the point that it reached and the shared values in `writes`.
// `entries` and `exits` hold points; `reads` and `writes` hold indices into Regions::sharedTypes.
struct Region {
  llvm::Function* function = nullptr;
  std::vector<std::uint32_t> entries;
  std::vector<std::uint32_t> exits;
  std::vector<unsigned> reads;
  std::vector<unsigned> writes;
};

struct Regions {
  // The first region contains point 0.
  std::vector<Region> regions;
  // All packets are known to reach the same barriers. Otherwise each must record where it waits.
  bool inLockstep = false;
  // Points 1 to `yields` are yields. A packet resumes from those without waiting for the others.
  std::uint32_t yields = 0;
  // The types of the shared values, which are the same in all packets and are kept once per group.
  std::vector<llvm::Type*> sharedTypes;
};

// Values that a packet needs after a barrier are saved in its memory. They are placed from offset
// `packetMemorySize` on, and that size is increased to cover them.
//
// rematerialization: a value is recomputed instead of saved if a few cheap instructions derive it
// from parameters and shared values. Those instructions read no memory, cannot trap and are not
// `freeze`, so they give the same result again.
Regions splitAtBarriers(llvm::Function& packet, std::uint64_t& packetMemorySize,
                        Optimizer& optimizer, Optimizations& optimizations);

// barrier-removal: deletes the barriers of a group that is a single packet, and so has nobody to
// wait for. Its accesses keep their order, since the vectorizer has already seen the barriers and
// LLVM now sees the accesses of all lanes.
void removeBarriers(llvm::Function& packet);

}  // namespace heddle::compiler
