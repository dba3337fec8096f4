// An instruction that is being translated. LLVM trusts its callers to give it operands of the right
// types, so each is fetched here with what it must be.
#pragma once

#include "compiler/frontend/spirv/translation.h"

namespace heddle::compiler::spirv {

// The plurals allow a scalar or a vector.
enum class Kind : std::uint8_t { Any, Integers, Floats, Booleans, Integer, Vector, Pointer };

// An argument of a built-in function, with the type by which OpenCL C picks the overload.
struct Argument {
  // NOLINTNEXTLINE(google-explicit-constructor): most arguments are plain values.
  Argument(llvm::Value* value, bool isSigned = false);
  static Argument pointer(llvm::Value* value, const llvm::Type& pointee, bool isSigned = false);
  // `name` is Clang's, such as "ocl_sampler". The value is that handle, or a pointer to one.
  static Argument handle(llvm::Value* value, const std::string& name);
  static Argument pointerToHandle(llvm::Value* value, const std::string& name);

  llvm::Value* value;
  // Empty if OpenCL C has no such type.
  std::string mangled;
};

unsigned componentsOf(const llvm::Type* type);
// True for integers of a width that OpenCL C lacks.
bool hasOddWidth(const llvm::Type& type);

class Operation {
 public:
  // The first `skipped` operands have been read, and the indices below count from there.
  Operation(Translation& translation, const Instruction& instruction, std::size_t skipped = 0);

  std::size_t size() const { return instruction.operands.size() - skipped_; }
  std::uint32_t literal(std::size_t index) const { return instruction[skipped_ + index]; }
  // A literal number, which may take several words.
  llvm::APInt bits(std::size_t index, unsigned width) const;
  // The value of an operand that must be an integer constant.
  std::uint64_t number(std::size_t index) const;

  // The execution scope, which is always the first operand.
  std::uint64_t scope() const { return executionScope ? *executionScope : number(0); }

  llvm::Value* value(std::size_t index, Kind kind = Kind::Any) const;
  llvm::Value* value(std::size_t index, llvm::Type* type) const;
  // An integer of any width, as an unsigned one of `bits`.
  llvm::Value* integer(std::size_t index, unsigned bits) const;
  // The instruction that declares the operand's type.
  const Instruction& typeOf(std::size_t index) const;
  const Instruction& typeOf(std::size_t index, unsigned opcode) const;
  // What a typed pointer points to.
  llvm::Type* pointee(std::size_t index) const;

  llvm::Type* resultType(Kind kind = Kind::Any) const;
  // The same, if it has as many components as `operand`.
  llvm::Type* resultType(Kind kind, const llvm::Value* operand) const;
  const Instruction* decoration(unsigned kind) const;
  // For a variable or a parameter that holds `type`.
  llvm::Align alignmentFor(llvm::Type* type) const;

  // Calls the overload of an OpenCL C function that the arguments select.
  llvm::Value* call(const llvm::Twine& name, llvm::Type* result,
                    llvm::ArrayRef<Argument> arguments = {}) const;
  // Calls one of the functions that Clang calls by a plain name, such as `__read_pipe_2`.
  llvm::Value* callSymbol(const llvm::Twine& symbol, llvm::Type* result,
                          llvm::ArrayRef<llvm::Value*> arguments) const;
  llvm::Value* generic(llvm::Value* pointer) const;

  void require(bool condition, const llvm::Twine& reason) const {
    instruction.require(condition, reason);
  }

  Translation& translation;
  const Instruction& instruction;
  llvm::IRBuilder<>& builder;
  // For OpSpecConstantOp, the operation that it names.
  unsigned opcode;
  // Stands in for a first operand that is no constant.
  std::optional<unsigned> executionScope;

 private:
  std::size_t skipped_;
};

}  // namespace heddle::compiler::spirv
