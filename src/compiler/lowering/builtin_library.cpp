#include "compiler/lowering/builtin_library.h"

#include <llvm/ADT/StringMap.h>
#include <llvm/Object/Archive.h>

#include <limits>

#include "compiler/support/address_space.h"

// A static library of bitcode files, which src/builtins/archive.s embeds.
extern "C" const char heddleBuiltinsBegin[];
extern "C" const char heddleBuiltinsEnd[];

namespace heddle::compiler {
namespace {

using Kind = ParameterType::Kind;
using Index = llvm::StringMap<std::vector<LibraryFunction>>;

constexpr unsigned kUnusable = std::numeric_limits<unsigned>::max();

Index readIndex() {
  const llvm::StringRef bytes(heddleBuiltinsBegin, heddleBuiltinsEnd - heddleBuiltinsBegin);
  const auto archive = llvm::cantFail(llvm::object::Archive::create({bytes, "builtins"}));

  Index index;
  for (const llvm::object::Archive::Symbol& symbol : archive->symbols()) {
    const llvm::StringRef bitcode = llvm::cantFail(llvm::cantFail(symbol.getMember()).getBuffer());
    index[sourceName(symbol.getName())].push_back({symbol.getName(), bitcode});
  }
  return index;
}

std::span<const LibraryFunction> overloadsOf(std::string_view name) {
  static const Index index = readIndex();
  const auto found = index.find(name);
  if (found == index.end()) return {};
  return found->second;
}

unsigned valueDistance(const ParameterType& given, const ParameterType& taken) {
  if (taken.isPointer && taken.kind == Kind::Void) return given.kind == Kind::Void ? 0 : 4;
  if (given.components != taken.components) return kUnusable;
  if (given.kind == taken.kind && given.bits == taken.bits && given.name == taken.name) return 0;
  if (given.isInteger() && taken.isInteger() && given.bits == taken.bits) return 2;

  // SPIR-V has no enumerations.
  if (given.isInteger() && given.bits == 32 && taken.name.starts_with("memory_")) return 2;

  const bool widensHalf = given.kind == Kind::Floating && given.bits == 16 &&
                          taken.kind == Kind::Floating && taken.bits == 32;
  return widensHalf && !given.isPointer ? 16 : kUnusable;
}

unsigned distance(const ParameterType& given, const ParameterType& taken) {
  if (given.isPointer != taken.isPointer) return kUnusable;
  const unsigned value = valueDistance(given, taken);
  if (value == kUnusable || given.addressSpace == taken.addressSpace) return value;
  return taken.addressSpace == kGenericSpace ? value + 1 : kUnusable;
}

unsigned distance(std::span<const ParameterType> given, std::string_view symbol) {
  const auto taken = parameterTypes(symbol);
  if (!taken || taken->size() != given.size()) return kUnusable;

  unsigned sum = 0;
  for (std::size_t i = 0; i < given.size(); ++i) {
    sum = llvm::SaturatingAdd(sum, distance(given[i], (*taken)[i]));
  }
  return sum;
}

}  // namespace

std::optional<LibraryFunction> findBuiltin(std::string_view symbol) {
  for (const LibraryFunction& function : overloadsOf(sourceName(symbol))) {
    if (function.symbol == symbol) return function;
  }
  return std::nullopt;
}

std::optional<LibraryFunction> findBuiltin(std::string_view name,
                                           std::span<const ParameterType> parameters) {
  std::optional<LibraryFunction> nearest;
  unsigned least = kUnusable;
  for (const LibraryFunction& function : overloadsOf(name)) {
    if (const unsigned current = distance(parameters, function.symbol); current < least) {
      nearest = function;
      least = current;
    }
  }
  return nearest;
}

}  // namespace heddle::compiler
