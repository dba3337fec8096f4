// SPIR-V's types as LLVM's. Handles get the representation of lowering/handle_types.h at once.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/FunctionExtras.h>
#include <llvm/IR/DerivedTypes.h>

#include "compiler/frontend/spirv/index.h"

namespace heddle::compiler::spirv {

// These bound the reader's recursion, and keep sizes from overflowing.
inline constexpr unsigned kMaxNesting = 1000;
inline constexpr std::uint64_t kMaxScalarsInType = std::uint64_t{1} << 40;

unsigned addressSpaceOf(unsigned storageClass, const Instruction& user);

class Types {
 public:
  // Gives the value of a constant, for the length of an array.
  using Evaluator = llvm::unique_function<std::uint64_t(Id, const Instruction& user)>;

  Types(const Index& index, llvm::LLVMContext& context, Evaluator evaluator)
      : index_(index), context_(context), evaluator_(std::move(evaluator)) {}

  static bool isDeclaredBy(unsigned opcode);

  llvm::Type* get(Id id, const Instruction& user) { return find(id, user).type; }
  // The same for a type that a variable can have.
  llvm::Type* getSized(Id id, const Instruction& user);
  // The type that has the layout of `type` in memory. OpenCL leaves two cases open. A member of
  // more than 64 bits is aligned to 8 bytes. A vector of booleans is bits if LLVM has made the
  // module, and otherwise bytes, so that each has an address.
  llvm::Type* inMemory(llvm::Type* type);
  llvm::Type* getInMemory(Id id, const Instruction& user) { return inMemory(getSized(id, user)); }
  // How many numbers, vectors and pointers a value of the type holds.
  std::uint64_t scalarsIn(Id id, const Instruction& user) { return find(id, user).scalars; }

 private:
  struct Entry {
    llvm::Type* type = nullptr;
    std::uint64_t scalars = 1;
    unsigned depth = 0;
  };

  const Entry& find(Id id, const Instruction& user);
  llvm::Type* makeSimple(const Instruction& declaration);
  llvm::Type* makeVector(const Instruction& declaration);
  llvm::Type* makeFunction(const Instruction& declaration);
  Entry makeArray(const Instruction& declaration);
  Entry makeStruct(const Instruction& declaration);

  const Index& index_;
  llvm::LLVMContext& context_;
  Evaluator evaluator_;
  std::unordered_map<Id, Entry> entries_;
  llvm::DenseMap<llvm::Type*, llvm::Type*> inMemory_;
  unsigned nesting_ = 0;
};

}  // namespace heddle::compiler::spirv
