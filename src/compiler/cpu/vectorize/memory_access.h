// The ways in which a part reaches memory. By default nothing is written for an inactive lane, and
// nothing is read that does not lie between two valid addresses. These go further:
//
// - stride-versioning: where a shape is only likely, the addresses of all active lanes are compared
//   with it at run time, and a gather or scatter serves if one differs.
// - transposition: if each lane's elements in successive parts are certainly neighbours, and no
//   mask is needed, they move as the fields of one record.
// - unmasked-loads: lanes that are certainly near an active one in a group's own memory read
// without
//   a mask. The margin makes that readable, and what inactive lanes read is never used.
// - blended-stores: where the processor has no masked store, such lanes write back what they have
//   just read. Only this thread uses that memory, but it may be another local array's, so the
//   pipeline then calls letLocalArraysAlias.
// - byte-gathers: an active lane's byte is taken from the aligned word around it, which lies in the
//   same page.
#pragma once

namespace heddle::compiler {

class PacketWriter;
struct AccessGroup;

// Writes the loads or stores of a group in the cheapest way that their addresses allow.
void writeAccess(PacketWriter& writer, const AccessGroup& group);

}  // namespace heddle::compiler
