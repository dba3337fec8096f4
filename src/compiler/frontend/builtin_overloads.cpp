#include "compiler/frontend/builtin_overloads.h"

#include <clang/AST/Attr.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Sema/Lookup.h>
#include <clang/Sema/Sema.h>

#include <array>

namespace heddle::compiler {
namespace {

using Functions = llvm::SmallVector<clang::FunctionDecl*>;

// Every extension is always on, but a program that knows none of them may use these names as it
// likes.
bool namesExtensionBuiltin(llvm::StringRef name) {
  constexpr std::array kStems{"sub_group",   "bit_reverse",   "bitfield_",
                              "dot_acc_sat", "dot_4x8packed", "clock_read_"};
  return llvm::any_of(kStems, [&](const char* stem) { return name.contains(stem); });
}

Functions overloadsAtFileScope(clang::Sema& sema, const clang::IdentifierInfo* name,
                               bool plainFunctionsHide) {
  plainFunctionsHide |= namesExtensionBuiltin(name->getName());
  Functions overloads;
  llvm::SmallVector<clang::NamedDecl*> visible(sema.IdResolver.decls(name));
  // This also finds the members of inline namespaces.
  if (sema.getLangOpts().CPlusPlus)
    llvm::append_range(visible, sema.getASTContext().getTranslationUnitDecl()->lookup(name));

  for (clang::NamedDecl* declaration : visible) {
    // A using-declaration counts as the function that it names.
    clang::FunctionDecl* function = declaration->getUnderlyingDecl()->getAsFunction();
    const clang::DeclContext* scope = declaration->getDeclContext()->getRedeclContext();
    if (function == nullptr || !(scope->isTranslationUnit() || scope->isInlineNamespace()))
      continue;
    // Skip Clang's own declarations, such as `to_global`.
    if (function->isImplicit()) continue;
    if (!plainFunctionsHide || sema.getLangOpts().CPlusPlus ||
        function->hasAttr<clang::OverloadableAttr>()) {
      overloads.push_back(function);
    }
  }
  return overloads;
}

void declareBuiltins(clang::Sema& sema, const clang::Token& name, const Functions& own) {
  clang::LookupResult builtins(sema, name.getIdentifierInfo(), name.getLocation(),
                               clang::Sema::LookupOrdinaryName);
  builtins.suppressDiagnostics();
  if (!sema.LookupBuiltin(builtins)) return;

  for (clang::NamedDecl* declaration : builtins) {
    clang::FunctionDecl* builtin = declaration->getAsFunction();
    const auto differs = [&](clang::FunctionDecl* function) {
      return sema.IsOverload(builtin, function, false);
    };
    if (builtin == nullptr || !llvm::all_of(own, differs)) continue;

    builtin->getDeclContext()->makeDeclVisibleInContext(builtin);
    if (sema.IdResolver.tryAddTopLevelDecl(builtin, builtin->getDeclName()))
      sema.TUScope->AddDecl(builtin);
  }
}

}  // namespace

void keepBuiltinOverloadsVisible(clang::Sema& sema, bool plainFunctionsHide) {
  sema.getPreprocessor().setTokenWatcher([&sema, plainFunctionsHide,
                                          done = llvm::DenseSet<const clang::IdentifierInfo*>()](
                                             const clang::Token& token) mutable {
    if (!token.is(clang::tok::identifier) || done.contains(token.getIdentifierInfo())) return;
    const Functions own = overloadsAtFileScope(sema, token.getIdentifierInfo(), plainFunctionsHide);
    if (own.empty()) return;

    done.insert(token.getIdentifierInfo());
    declareBuiltins(sema, token, own);
  });
}

}  // namespace heddle::compiler
