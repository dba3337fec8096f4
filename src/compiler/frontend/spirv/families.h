// The instructions within a function, one family to a file. Each of these returns the result, or
// for an instruction without one the code that it made. It returns null for another family's
// opcode.
#pragma once

#include "compiler/frontend/spirv/operation.h"

namespace heddle::compiler::spirv {

// These make no new code if their operands are constants, and so serve OpSpecConstantOp too.
llvm::Value* translateArithmetic(const Operation& operation);
llvm::Value* translateComparison(const Operation& operation);
llvm::Value* translateConversion(const Operation& operation);
llvm::Value* translateComposite(const Operation& operation);
llvm::Value* translateAddress(const Operation& operation);

llvm::Value* translateAccess(const Operation& operation);
llvm::Value* translateSynchronization(const Operation& operation);
llvm::Value* translateGroup(const Operation& operation);
llvm::Value* translateImage(const Operation& operation);
llvm::Value* translatePipe(const Operation& operation);
llvm::Value* translateEnqueue(const Operation& operation);

// An instruction of the set OpenCL.std. `operation` starts at its first argument.
llvm::Value* translateStandard(const Operation& operation, unsigned number);

// Combines the components of a vector.
llvm::Value* reduce(llvm::IRBuilder<>& builder, llvm::Instruction::BinaryOps opcode,
                    llvm::Value* components);

// Converts between types with the same members. One may be packed where the other is not, or be the
// other's form in memory.
llvm::Value* copyLogically(const Operation& operation, llvm::Value* whole, llvm::Type* type);

// Drops the last components of a number or a vector, or repeats the last.
llvm::Value* resize(llvm::IRBuilder<>& builder, llvm::Value* value, unsigned components);

// "work_group_" or "sub_group_", for the execution scope.
std::string groupPrefix(const Operation& operation);

// For Intel's block reads and writes of a type: the integers that they move, and their name's end.
struct BlockType {
  llvm::Type* bits;
  std::string suffix;
};
BlockType blockType(const Operation& operation, llvm::Type* type);

// "_rte" and so on, for a spv::FPRoundingMode.
std::string roundingSuffix(const Operation& operation, unsigned mode);

// OpenCL C's name for an OpTypeImage, such as "image2d_array", and its spv::AccessQualifier.
std::string imageName(const Instruction& type);
unsigned imageAccess(const Instruction& type);

}  // namespace heddle::compiler::spirv
