// Writes a lookup in a small table as permutes of registers. See analysis/lookup_tables.h.
#pragma once

#include "compiler/cpu/analysis/lookup_tables.h"
#include "compiler/cpu/vectorize/packet_writer.h"

namespace heddle::compiler {

// `gather` serves where not all of the table can be read.
llvm::Value* lookUp(PacketWriter& writer, const Table& table, unsigned vectorIndex,
                    llvm::Type* element, llvm::function_ref<Values()> gather);

}  // namespace heddle::compiler
