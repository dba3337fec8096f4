// Emits a lookup in a small table as register permutes. See analysis/lookup_tables.h.
#pragma once

#include "compiler/cpu/analysis/lookup_tables.h"
#include "compiler/cpu/vectorize/packet_writer.h"

namespace heddle::compiler {

// `gather` emits the fallback, which runs if the table may not be readable to its end.
llvm::Value* lookUp(PacketWriter& writer, const Table& table, unsigned vectorIndex,
                    llvm::Type* element, llvm::function_ref<Values()> gather);

}  // namespace heddle::compiler
