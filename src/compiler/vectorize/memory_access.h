#pragma once

namespace heddle::compiler {

class PassWriter;
struct AccessGroup;

// Writes the loads or stores of a group in the cheapest way that their addresses allow. Nothing is
// written for an inactive lane, and nothing is read that does not lie between two valid addresses.
void writeAccess(PassWriter& writer, const AccessGroup& group);

}  // namespace heddle::compiler
