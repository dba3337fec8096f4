#include "compiler/frontend/opencl_c.h"

#include <clang/AST/ASTMutationListener.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/Expr.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Frontend/MultiplexConsumer.h>
#include <clang/Frontend/TextDiagnosticPrinter.h>
#include <clang/Lex/Preprocessor.h>
#include <clang/Lex/PreprocessorOptions.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/FormatVariadic.h>

#include <functional>
#include <set>

#include "compiler/frontend/ast_repairs.h"
#include "compiler/frontend/builtin_overloads.h"
#include "compiler/frontend/clang_arguments.h"
#include "compiler/frontend/constant_folding.h"
#include "compiler/frontend/handle_casts.h"
#include "compiler/frontend/mixed_pointers.h"
#include "compiler/frontend/recorded_options.h"
#include "compiler/frontend/source_files.h"
#include "compiler/frontend/vector_truths.h"
#include "compiler/lowering/component_accesses.h"
#include "compiler/support/build_error.h"
#include "protocol/features.h"

namespace heddle::compiler {
namespace {

constexpr llvm::StringLiteral kSourceName = "<source>";

// The fallbacks with which a source is compiled again after an attempt has failed.
struct Reading {
  bool declaresRareBuiltins = false;
  // The names of those that the program's plain functions hide.
  std::set<std::string> hiddenRareBuiltins;
  bool plainFunctionsHideBuiltins = false;
  bool allFunctionsHideBuiltins = false;
  bool keepsDoubleLiterals = false;

  bool operator==(const Reading&) const = default;
};

struct Attempt {
  Reading reading;
  // Null if the source has errors.
  std::unique_ptr<llvm::Module> module;
  bool disablesDoubles = false;
  bool namesRareBuiltin = false;
};

// True for all names in rare_builtins.cl, and for none that Clang knows.
bool isRareName(llvm::StringRef name) {
  if (name.consume_front("async_work_group_copy_")) return name == "2D2D" || name == "3D3D";
  if (!name.starts_with("work_group_"))
    return name.starts_with("intel_sub_group_") || name.starts_with("intel_convert_");
  return llvm::is_contained({"mul", "and", "or", "xor"}, name.rsplit('_').second);
}

class PreprocessorWatcher : public clang::PPCallbacks {
 public:
  PreprocessorWatcher(clang::CompilerInstance& clang, protocol::ReplyT& reply, Attempt& attempt)
      : attempt_(attempt),
        language_(clang.getLangOpts()),
        diagnostics_(clang.getDiagnostics()),
        reply_(reply),
        alwaysSingle_(language_.SinglePrecisionConstants) {}

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& macro,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    if (!macro.getMacroInfo()->isBuiltinMacro()) return;
    const llvm::StringRef text = name.getIdentifierInfo()->getName();
    if (text == "__DATE__" || text.starts_with("__TIME")) reply_.cacheable = false;
  }

  void PragmaOpenCLExtension(clang::SourceLocation nameLocation, const clang::IdentifierInfo* name,
                             clang::SourceLocation stateLocation, unsigned enabled) override {
    // Clang would warn of extensions that it does not know, or knows only in later versions.
    if (isOffered(name->getName())) silencePragma(nameLocation, stateLocation);

    // Clang ignores this pragma, but programs that disable doubles expect 22.5 to be a float.
    if (name->getName() == "cl_khr_fp64" && !attempt_.reading.keepsDoubleLiterals) {
      attempt_.disablesDoubles |= enabled == 0;
      language_.SinglePrecisionConstants = alwaysSingle_ || enabled == 0;
    }
  }

 private:
  static bool isOffered(std::string_view extension) {
    const auto isNamed = [&](const protocol::Capability& each) { return each.name == extension; };
    return llvm::any_of(protocol::kExtensions, isNamed);
  }

  void silencePragma(clang::SourceLocation from, clang::SourceLocation to) {
    diagnostics_.pushMappings(from);
    diagnostics_.setSeverityForGroup(clang::diag::Flavor::WarningOrError, "ignored-pragmas",
                                     clang::diag::Severity::Ignored, from);
    diagnostics_.popMappings(to);
  }

  Attempt& attempt_;
  clang::LangOptions& language_;
  clang::DiagnosticsEngine& diagnostics_;
  protocol::ReplyT& reply_;
  bool alwaysSingle_;
};

// Holds the declarations back from Clang's code generator until they have been patched.
class Repairs : public clang::MultiplexConsumer, clang::ASTMutationListener {
 public:
  Repairs(std::unique_ptr<clang::ASTConsumer> generator, Attempt& attempt)
      : MultiplexConsumer(std::move(generator)), attempt_(attempt) {}

  void InitializeSema(clang::Sema& sema) override {
    if (!attempt_.reading.allFunctionsHideBuiltins)
      keepBuiltinOverloadsVisible(sema, attempt_.reading.plainFunctionsHideBuiltins);
  }

  bool HandleTopLevelDecl(clang::DeclGroupRef group) override {
    for (clang::Decl* declaration : group) {
      note(declaration);
      noteHiddenBuiltin(*declaration);
    }
    deliveries_.emplace_back([this, group] { MultiplexConsumer::HandleTopLevelDecl(group); });
    return true;
  }

  void HandleTagDeclDefinition(clang::TagDecl* tag) override {
    if (llvm::isa<clang::ClassTemplateSpecializationDecl>(tag)) repairVectorTruths(*tag);
    deliveries_.emplace_back([this, tag] { MultiplexConsumer::HandleTagDeclDefinition(tag); });
  }

  // What Clang makes or instantiates later is no top-level declaration.
  void HandleCXXStaticMemberVarInstantiation(clang::VarDecl* variable) override {
    note(variable);
    deliveries_.emplace_back(
        [this, variable] { MultiplexConsumer::HandleCXXStaticMemberVarInstantiation(variable); });
  }
  clang::ASTMutationListener* GetASTMutationListener() override { return this; }
  void CompletedImplicitDefinition(const clang::FunctionDecl* function) override { note(function); }
  void DefaultArgumentInstantiated(const clang::ParmVarDecl* parameter) override {
    note(parameter);
  }
  void DefaultMemberInitializerInstantiated(const clang::FieldDecl* field) override { note(field); }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    if (!context.getDiagnostics().hasErrorOccurred()) {
      for (clang::Decl* declaration : declarations_) {
        repairAst(*declaration);
      }
      for (const auto& deliver : deliveries_) {
        deliver();
      }
    }
    MultiplexConsumer::HandleTranslationUnit(context);
  }

 private:
  void note(const clang::Decl* declaration) {
    declarations_.push_back(const_cast<clang::Decl*>(declaration));
    // Later constants may depend on this.
    repairVectorTruths(*declarations_.back());
  }

  void noteHiddenBuiltin(const clang::Decl& declaration) {
    const clang::FunctionDecl* function = declaration.getAsFunction();
    if (function != nullptr && !function->getLangOpts().CPlusPlus &&
        !function->hasAttr<clang::OverloadableAttr>() && isRareName(function->getName()))
      attempt_.reading.hiddenRareBuiltins.insert(function->getName().str());
  }

  Attempt& attempt_;
  std::vector<clang::Decl*> declarations_;
  std::vector<std::function<void()>> deliveries_;
};

// The entry for an inline variable's initializer also names that variable, with a pointer of the
// wrong address space. Such bitcode could not be read back, and nothing needs that field.
void repairConstructorList(llvm::Module& module) {
  llvm::GlobalVariable* list = module.getNamedGlobal("llvm.global_ctors");
  if (list == nullptr) return;

  auto* listType = llvm::cast<llvm::ArrayType>(list->getValueType());
  auto* type = llvm::cast<llvm::StructType>(listType->getElementType());
  llvm::SmallVector<llvm::Constant*> entries;
  for (const llvm::Value* operand : list->getInitializer()->operand_values()) {
    const auto* entry = llvm::cast<llvm::ConstantStruct>(operand);
    entries.push_back(
        llvm::ConstantStruct::get(type, entry->getOperand(0), entry->getOperand(1),
                                  llvm::Constant::getNullValue(type->getElementType(2))));
  }
  list->setInitializer(llvm::ConstantArray::get(listType, entries));
  for (const llvm::GlobalVariable& variable : module.globals()) {
    variable.removeDeadConstantUsers();
  }
}

// Clang gives a program-scope sampler no storage, but an `extern` declaration reads it from there.
// It is weak, since programs define one in a header that several units include.
void defineSamplers(const clang::DeclContext& scope, clang::CodeGenerator& generator) {
  llvm::Module& module = *generator.GetModule();
  for (const clang::Decl* declaration : scope.decls()) {
    if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration))
      defineSamplers(*llvm::cast<clang::DeclContext>(declaration), generator);
    const auto* sampler = llvm::dyn_cast<clang::VarDecl>(declaration);
    if (sampler == nullptr || !sampler->getType()->isSamplerT() || !sampler->hasInit() ||
        !sampler->isExternallyVisible())
      continue;
    const auto flags =
        sampler->getInit()->IgnoreCasts()->getIntegerConstantExpr(sampler->getASTContext());
    if (!flags) continue;

    auto* variable = llvm::cast<llvm::GlobalVariable>(
        generator.GetAddrOfGlobal(sampler, true)->stripPointerCasts());
    variable->replaceInitializer(
        llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()), flags->getZExtValue()));
    variable->setConstant(true);
    variable->setLinkage(llvm::GlobalValue::WeakODRLinkage);
  }
}

// Clang's EmitLLVMOnlyAction would also set up a pass pipeline and a target, which are not needed.
class GenerateIr : public clang::ASTFrontendAction {
 public:
  GenerateIr(llvm::LLVMContext& context, protocol::ReplyT& reply, Attempt& attempt)
      : context_(context), reply_(reply), attempt_(attempt) {}

 private:
  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& clang,
                                                        llvm::StringRef name) override {
    clang.getPreprocessor().addPPCallbacks(
        std::make_unique<PreprocessorWatcher>(clang, reply_, attempt_));

    hideFromPrelude(clang.getPreprocessor());

    std::unique_ptr<clang::CodeGenerator> generator(clang::CreateLLVMCodeGen(
        clang.getDiagnostics(), name, clang.getVirtualFileSystemPtr(), clang.getHeaderSearchOpts(),
        clang.getPreprocessorOpts(), clang.getCodeGenOpts(), context_));
    generator_ = generator.get();

    return std::make_unique<Repairs>(std::move(generator), attempt_);
  }

  // Clang's predefines end by including the prelude, which the program's names must leave alone.
  void hideFromPrelude(clang::Preprocessor& preprocessor) const {
    std::string before;
    std::string after;
    for (const auto& [macro, isUndefined] : preprocessor.getPreprocessorOpts().Macros) {
      const llvm::StringRef name = llvm::StringRef(macro).take_while(
          [](char c) { return clang::isAsciiIdentifierContinue(c); });
      // Those of the implementation are meant for it.
      if (isUndefined || name.empty() || name.starts_with("__") ||
          name.starts_with_insensitive("cl_"))
        continue;
      before += llvm::formatv("#pragma push_macro(\"{0}\")\n#undef {0}\n", name);
      after.insert(0, llvm::formatv("#pragma pop_macro(\"{0}\")\n", name));
    }
    for (const std::string& name : attempt_.reading.hiddenRareBuiltins) {
      before += llvm::formatv("#define {0} __hidden_{0}\n", name);
      after.insert(0, llvm::formatv("#undef {0}\n", name));
    }
    std::string predefines = preprocessor.getPredefines();
    predefines.insert(predefines.rfind("#include"), before);
    preprocessor.setPredefines(predefines + after);
  }

  void EndSourceFileAction() override {
    attempt_.namesRareBuiltin =
        llvm::any_of(getCompilerInstance().getPreprocessor().getIdentifierTable(),
                     [](const auto& identifier) { return isRareName(identifier.getKey()); });
    if (generator_->GetModule() != nullptr)
      defineSamplers(*getCompilerInstance().getASTContext().getTranslationUnitDecl(), *generator_);
    attempt_.module = std::unique_ptr<llvm::Module>(generator_->ReleaseModule());
    if (!attempt_.module) return;
    repairConstructorList(*attempt_.module);
    // Clang takes C++ for a version of OpenCL C before 2.0.
    if (getCompilerInstance().getLangOpts().CPlusPlus) allowNonUniformGroups(*attempt_.module);
  }

  llvm::LLVMContext& context_;
  protocol::ReplyT& reply_;
  Attempt& attempt_;
  clang::CodeGenerator* generator_ = nullptr;
};

std::shared_ptr<clang::CompilerInvocation> makeInvocation(const protocol::RequestT& request) {
  const std::vector<std::string> arguments = clangArguments(request);
  std::vector<const char*> pointers;
  pointers.reserve(arguments.size());
  for (const std::string& argument : arguments) {
    pointers.push_back(argument.c_str());
  }

  std::string complaints;
  llvm::raw_string_ostream stream(complaints);
  clang::DiagnosticOptions options;
  clang::TextDiagnosticPrinter printer(stream, options);
  clang::DiagnosticsEngine diagnostics(clang::DiagnosticIDs::create(), options, &printer, false);

  auto invocation = std::make_shared<clang::CompilerInvocation>();
  if (!clang::CompilerInvocation::CreateFromArgs(*invocation, pointers, diagnostics)) {
    throw InvalidOptions(complaints);
  }
  return invocation;
}

Attempt attempt(llvm::StringRef source, llvm::LLVMContext& context,
                const protocol::RequestT& request, protocol::ReplyT& reply,
                const Reading& reading) {
  // Clang needs a terminating NUL, and applications often include their own in the length.
  const auto text = llvm::MemoryBuffer::getMemBufferCopy(source.rtrim('\0'), kSourceName);
  llvm::raw_string_ostream log(reply.log);

  clang::CompilerInstance clang(makeInvocation(request));
  auto& inputs = clang.getFrontendOpts().Inputs;
  inputs = {clang::FrontendInputFile(text->getMemBufferRef(), inputs.front().getKind())};
  clang.getCodeGenOpts().MainFileName = kSourceName;
  if (reading.declaresRareBuiltins)
    clang.getPreprocessorOpts().addMacroDef("__HEDDLE_RARE_BUILTINS");
  clang.getCodeGenOpts().DiscardValueNames = context.shouldDiscardValueNames();
  clang.setVirtualFileSystem(sourceFiles(request, reply));
  clang.createDiagnostics(
      std::make_unique<clang::TextDiagnosticPrinter>(log, clang.getDiagnosticOpts()).release());
  clang.setVerboseOutputStream(log);

  Attempt result{.reading = reading};
  GenerateIr action(context, reply, result);
  if (!clang.ExecuteAction(action)) result.module.reset();
  return result;
}

bool computesWithDoubles(const llvm::Module& module) {
  const auto isDouble = [](const llvm::Value& value) {
    return value.getType()->getScalarType()->isDoubleTy();
  };
  return llvm::any_of(module, [&](const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), [&](const llvm::Instruction& instruction) {
      return isDouble(instruction) ||
             llvm::any_of(llvm::make_pointee_range(instruction.operand_values()), isDouble);
    });
  });
}

// Returns the fallbacks for the next attempt. They stay the same if the log suggests no new one.
Reading readingAfter(const Attempt& attempt, llvm::StringRef log) {
  Reading failed = attempt.reading;
  failed.declaresRareBuiltins |= attempt.namesRareBuiltin;
  // An ambiguous call is taken to mean the program's own function.
  failed.plainFunctionsHideBuiltins |= log.contains("' is ambiguous");
  // The program defines an overload that a built-in has too.
  failed.allFunctionsHideBuiltins |= log.contains("follows non-static declaration");
  return failed;
}

}  // namespace

std::unique_ptr<llvm::Module> compileSource(llvm::StringRef source, llvm::LLVMContext& context,
                                            const protocol::RequestT& request,
                                            protocol::ReplyT& reply) {
  const std::size_t earlierLog = reply.log.size();
  Attempt last = attempt(source, context, request, reply, {});
  while (!last.module) {
    const Reading next = readingAfter(last, reply.log);
    if (next == last.reading) throw BuildError("");
    reply.log.resize(earlierLog);
    last = attempt(source, context, request, reply, next);
  }

  const auto prefer = [&](bool Reading::* fallback) {
    if (last.reading.*fallback) return;
    Reading better = last.reading;
    better.*fallback = true;
    const std::size_t log = reply.log.size();
    if (Attempt next = attempt(source, context, request, reply, better); next.module)
      last = std::move(next);
    reply.log.resize(log);
  };
  // An overload or a template may have been chosen only for want of the built-in.
  if (last.namesRareBuiltin) prefer(&Reading::declaresRareBuiltins);
  if (last.disablesDoubles && computesWithDoubles(*last.module))
    prefer(&Reading::keepsDoubleLiterals);

  std::unique_ptr<llvm::Module> module = std::move(last.module);
  repairHandleComparisons(*module);
  repairMixedPointers(*module);
  relaxFloatConversions(*module);
  loadAfterSubscripts(*module);
  return module;
}

}  // namespace heddle::compiler
