// Pipes. SPIR-V's instructions have the operands of the functions that Clang calls.
#include "compiler/frontend/spirv/families.h"

namespace heddle::compiler::spirv {
namespace {

using llvm::Type;
using llvm::Value;

// `operands` has a letter for each operand after the pipe: r for a reservation, n for a number and
// p for the pointer to a packet. The size and the alignment of a packet follow them.
Value* callOnPipe(const Operation& operation, std::size_t pipe, const llvm::Twine& symbol,
                  Type* result, std::string_view operands) {
  operation.typeOf(pipe, spv::OpTypePipe);
  llvm::SmallVector<Value*> arguments{operation.value(pipe)};
  for (const char operand : std::string(operands) + "nn") {
    const std::size_t index = pipe + arguments.size();
    arguments.push_back(operand == 'r'   ? operation.value(index, operation.builder.getInt64Ty())
                        : operand == 'p' ? operation.generic(operation.value(index, Kind::Pointer))
                                         : operation.integer(index, 32));
  }
  return operation.callSymbol(symbol, result, arguments);
}

Value* query(const Operation& operation, const std::string& name) {
  const bool reads = operation.typeOf(0, spv::OpTypePipe)[0] == spv::AccessQualifierReadOnly;
  return callOnPipe(operation, 0, name + (reads ? "_ro" : "_wo"), operation.builder.getInt32Ty(),
                    "");
}

}  // namespace

Value* translatePipe(const Operation& operation) {
  llvm::IRBuilder<>& builder = operation.builder;
  Type* status = builder.getInt32Ty();
  Type* reservation = builder.getInt64Ty();
  Type* none = builder.getVoidTy();
  const auto forItem = [&](const char* symbol, Type* result, std::string_view operands) {
    return callOnPipe(operation, 0, symbol, result, operands);
  };
  const auto forGroup = [&](const char* name, Type* result, std::string_view operands) {
    return callOnPipe(operation, 1, "__" + groupPrefix(operation) + name, result, operands);
  };

  switch (operation.opcode) {
    case spv::OpReadPipe: return forItem("__read_pipe_2", status, "p");
    case spv::OpWritePipe: return forItem("__write_pipe_2", status, "p");
    case spv::OpReservedReadPipe: return forItem("__read_pipe_4", status, "rnp");
    case spv::OpReservedWritePipe: return forItem("__write_pipe_4", status, "rnp");
    case spv::OpReserveReadPipePackets: return forItem("__reserve_read_pipe", reservation, "n");
    case spv::OpReserveWritePipePackets: return forItem("__reserve_write_pipe", reservation, "n");
    case spv::OpCommitReadPipe: return forItem("__commit_read_pipe", none, "r");
    case spv::OpCommitWritePipe: return forItem("__commit_write_pipe", none, "r");
    case spv::OpGroupReserveReadPipePackets: return forGroup("reserve_read_pipe", reservation, "n");
    case spv::OpGroupReserveWritePipePackets:
      return forGroup("reserve_write_pipe", reservation, "n");
    case spv::OpGroupCommitReadPipe: return forGroup("commit_read_pipe", none, "r");
    case spv::OpGroupCommitWritePipe: return forGroup("commit_write_pipe", none, "r");
    case spv::OpGetNumPipePackets: return query(operation, "__get_pipe_num_packets");
    case spv::OpGetMaxPipePackets: return query(operation, "__get_pipe_max_packets");
    case spv::OpIsValidReserveId:
      return operation.call("is_valid_reserve_id", builder.getInt1Ty(),
                            {Argument::handle(operation.value(0, reservation), "ocl_reserveid")});
    default: return nullptr;
  }
}

}  // namespace heddle::compiler::spirv
