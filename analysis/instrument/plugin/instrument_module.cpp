#include "analysis/instrument/plugin/instrument_module.h"

#include <clang/AST/ASTLambda.h>
#include <clang/AST/DeclCXX.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "analysis/instrument/plugin/fingerprint.h"
#include "analysis/instrument/plugin/harness/harness.h"
#include "analysis/instrument/plugin/instrument_function.h"
#include "analysis/instrument/plugin/probe_calls.h"
#include "analysis/instrument/plugin/project_files.h"
#include "analysis/instrument/plugin/step_counts.h"
#include "analysis/support/hash.h"

namespace culprit::plugin {
namespace {

using Definitions = llvm::DenseMap<const llvm::Function*, const clang::FunctionDecl*>;

/// Reads the metadata that CodeGenOptions::EmitDeclMetadata adds.
Definitions take_definitions(llvm::Module& module) {
  Definitions definitions;
  llvm::NamedMDNode* notes = module.getNamedMetadata("clang.global.decl.ptrs");
  if (notes == nullptr) return definitions;
  for (const llvm::MDNode* note : notes->operands()) {
    const auto* code = llvm::mdconst::dyn_extract_or_null<llvm::Function>(note->getOperand(0));
    if (code == nullptr || code->isDeclaration()) continue;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): Clang passes the pointer as a number.
    const auto* declaration = reinterpret_cast<const clang::Decl*>(
        llvm::mdconst::extract<llvm::ConstantInt>(note->getOperand(1))->getZExtValue());
    const auto* function = llvm::dyn_cast_or_null<clang::FunctionDecl>(declaration);
    if (function != nullptr && function->hasBody(function)) definitions[code] = function;
  }
  notes->eraseFromParent();
  return definitions;
}

std::string name_of(const clang::NamedDecl& declaration) {
  const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration);
  const auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration);
  std::string name = declaration.getNameAsString();
  if (record != nullptr && record->isLambda()) name = "(lambda)";
  if (function != nullptr && clang::isLambdaCallOperator(function)) name.clear();
  if (llvm::isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(declaration)) {
    name = name.substr(0, name.find('<'));
  }
  const auto* scope =
      llvm::dyn_cast<clang::NamedDecl>(declaration.getDeclContext()->getNonTransparentContext());
  const std::string outer = scope != nullptr ? name_of(*scope) : "";
  return outer.empty() || name.empty() ? outer + name : outer + "::" + name;
}

/// Some frameworks let tests stand in the same file as the code that they test.
bool is_test_case(llvm::StringRef name) {
  return name.contains("DOCTEST_ANON_") || name.contains("CATCH2_INTERNAL_") ||
         name.contains("C_A_T_C_H") || name.contains("_Test::TestBody");
}

void prepare_for_trials(llvm::Module& module, ProjectFiles& files) {
  const Definitions definitions = take_definitions(module);
  for (llvm::Function& code : module) {
    const clang::FunctionDecl* definition = definitions.lookup(&code);
    const SourceFile* file = definition ? files.place(definition->getEndLoc()).file : nullptr;
    if (file == nullptr || code.hasFnAttribute(llvm::Attribute::Naked)) continue;
    const std::string name = name_of(*definition);
    const Role role = is_test_case(name) ? Role::test : file->classification.role;
    count_steps(code);
    if (role == Role::product && names_script_assertion(name)) count_assertions(code);
    if (role == Role::test || role == Role::vendored) mark_harness(code, role);
  }
}

class Instrumenter {
 public:
  Instrumenter(llvm::Module& module, ProjectFiles& files)
      : module_(module), files_(files), fingerprints_(files.root()) {}

  void run() {
    const Definitions definitions = take_definitions(module_);
    source_ = files_.main_source();
    for (const llvm::GlobalVariable& variable : module_.globals()) {
      if (variable.hasInitializer() && !variable.hasPrivateLinkage() &&
          !variable.getName().starts_with("llvm.")) {
        add_symbol(variable, fingerprints_.of(variable));
      }
    }
    add_start_up_symbol();
    llvm::SmallVector<llvm::Function*> defined;
    for (llvm::Function& code : module_) {
      if (!code.isDeclarationForLinker()) defined.push_back(&code);
    }
    for (llvm::Function* code : defined) instrument(*code, definitions.lookup(code));
    embed_unit();
  }

 private:
  void add_symbol(const llvm::GlobalValue& value, std::uint64_t content) {
    const std::uint64_t scope = value.hasLocalLinkage() ? content_hash(source_) : 0;
    symbols_.push_back({content_hash(value.getName(), scope), content});
  }

  /// Every unit has this symbol, so that gaining a first constructor counts as a change.
  void add_start_up_symbol() {
    std::uint64_t content = content_hash(module_.getModuleInlineAsm());
    for (const char* list : {"llvm.global_ctors", "llvm.global_dtors"}) {
      const llvm::GlobalVariable* functions = module_.getNamedGlobal(list);
      if (functions != nullptr)
        content = content_hash(list, content + fingerprints_.of(*functions));
    }
    symbols_.push_back({content_hash("start-up", content_hash(source_)), content});
  }

  void instrument(llvm::Function& code, const clang::FunctionDecl* definition) {
    const std::uint64_t content = fingerprints_.of(code);
    const Place body = definition != nullptr ? files_.place(definition->getEndLoc()) : Place();
    Role role = body.file != nullptr ? body.file->classification.role : Role::system;
    const bool can_take_calls = !code.hasFnAttribute(llvm::Attribute::Naked);
    if (can_take_calls && (role == Role::product || role == Role::test)) {
      const Place name = files_.place(definition->getLocation());
      Function function{
          .id = content_hash(code.getName(), content),
          .name = name_of(*definition),
          .file = body.file->path,
          .range = {name.file == body.file ? name.position : body.position, body.position}};
      if (is_test_case(function.name)) role = Role::test;
      function.role = role;
      std::optional<SourceMap> source;
      if (role == Role::product) source = map_source(*definition, files_);
      functions_.push_back(
          instrument_function(code, std::move(function), source ? &*source : nullptr));
      if (role == Role::product && names_script_assertion(functions_.back().name))
        count_assertions(code);
    } else {
      add_symbol(code, content);
    }
    if (can_take_calls && (role == Role::product || role == Role::system)) mark_throws(code);
    if (can_take_calls && (role == Role::test || role == Role::vendored)) {
      mark_harness(code, role);
    }
  }

  void embed_unit() {
    Unit unit{source_, files_.read_so_far(), {}, std::move(symbols_)};
    for (const Function& function : functions_) unit.functions.push_back(function.id);
    llvm::GlobalVariable* section =
        embed_bytes(module_, encode_unit_section(unit, functions_), "culprit.unit");
    section->setSection(unit_section);
    section->setAlignment(llvm::Align(1));
    llvm::appendToUsed(module_, {section});  // Or --gc-sections would drop it.
  }

  llvm::Module& module_;
  ProjectFiles& files_;
  Fingerprinter fingerprints_;
  std::string source_;
  std::vector<Symbol> symbols_;
  std::vector<Function> functions_;
};

}  // namespace

void instrument_module(llvm::Module& module, ProjectFiles& files, bool counts_steps_only) {
  if (counts_steps_only) {
    prepare_for_trials(module, files);
  } else {
    Instrumenter(module, files).run();
  }
}

}  // namespace culprit::plugin
