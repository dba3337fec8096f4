// Emits the loads and stores of vector code as dense accesses, shuffled chunks, gathers or
// scatters. By default nothing is written for an inactive lane, and only memory between two valid
// addresses is read. These optimizations go further:
//
// stride-versioning: if a shape is only likely, a run-time test compares the addresses of all
// active lanes with it. It loses the cost of the test where the guess is usually wrong.
//
//   a[i % n]   ->   isDense(i % n) ? load(a + first(i % n)) : gather(a, i % n)
//
// transposition: if each lane's elements in successive vectors are provably adjacent and no mask is
// needed, they are accessed as the fields of one record.
//
//   scatter(p, u); scatter(p + 1, v)   ->   for each lane: store(p[lane], {u[lane], v[lane]})
//
// unmasked-loads: a load of local or private memory drops its mask if all lanes are provably near
// an active one. The margin around a group's memory makes their addresses readable, and what
// inactive lanes read is never used.
//
// blended-stores: if the processor has no masked store, such inactive lanes write back what they
// have just read. No other thread uses that memory. But it may belong to another local array, so
// the pipeline then calls letLocalArraysAlias.
//
//   store(p, v, mask)   ->   store(p, select(mask, v, load(p)))
//
// byte-gathers: a masked gather of bytes gathers the aligned words around them, which lie in the
// same pages.
//
//   gather8(p, mask)   ->   gather32(p & ~3, mask) >> 8 * (p & 3)
#pragma once

namespace heddle::compiler {

class PacketWriter;
struct AccessGroup;

// Emits the loads or stores of an access group in the cheapest way that their addresses allow.
void writeAccess(PacketWriter& writer, const AccessGroup& group);

}  // namespace heddle::compiler
