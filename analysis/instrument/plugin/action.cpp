// The plugin's entry point: reads its arguments and puts its pass first in Clang's pipeline.
#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>
#include <dlfcn.h>
#include <llvm/Passes/PassBuilder.h>

#include <filesystem>

#include "analysis/instrument/plugin/harness/harness.h"
#include "analysis/instrument/plugin/instrument_module.h"
#include "analysis/instrument/plugin/project_files.h"

namespace culprit::plugin {
namespace {

// NOLINTBEGIN(readability-identifier-naming): LLVM fixes these names.
struct Pass : llvm::PassInfoMixin<Pass> {
  Pass(clang::SourceManager& sources, Settings settings)
      : sources(sources), settings(std::move(settings)) {}

  static bool isRequired() { return true; }

  llvm::PreservedAnalyses run(llvm::Module& module, llvm::ModuleAnalysisManager&) const {
    try {
      ProjectFiles files(sources, settings);
      instrument_module(module, files, settings.counts_steps_only);
    } catch (const std::exception& error) {
      module.getContext().emitError(llvm::Twine("culprit: ") + error.what());
    }
    return llvm::PreservedAnalyses::none();
  }

  clang::SourceManager& sources;
  Settings settings;
};
// NOLINTEND(readability-identifier-naming)

std::filesystem::path own_folder() {
  Dl_info library;
  dladdr(reinterpret_cast<void*>(&own_folder), &library);
  return std::filesystem::path(library.dli_fname).parent_path();
}

class Action : public clang::PluginASTAction {
 protected:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const clang::CompilerInstance& compiler,
                 const std::vector<std::string>& arguments) override {
    try {
      for (llvm::StringRef argument : arguments) {
        if (argument.consume_front("root=")) {
          settings_.root = std::filesystem::canonical(argument.str());
        } else if (argument == "trial") {
          settings_.counts_steps_only = true;
        } else if (argument.consume_front("role=")) {
          settings_.rules.push_back(parse_role_rule(argument));
        } else {
          throw Error("unknown plugin argument " + argument.str());
        }
      }
    } catch (const std::exception& error) {
      clang::DiagnosticsEngine& diagnostics = compiler.getDiagnostics();
      diagnostics.Report(
          diagnostics.getCustomDiagID(clang::DiagnosticsEngine::Error, "culprit: %0"))
          << error.what();
      return false;
    }
    return !settings_.root.empty();
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler,
                                                        llvm::StringRef) override {
    inject_listeners(compiler, own_folder());
    // The pass reads the syntax tree, through pointers that Clang leaves in the IR.
    clang::CodeGenOptions& options = compiler.getCodeGenOpts();
    options.ClearASTBeforeBackend = false;
    options.EmitDeclMetadata = true;
    options.PassBuilderCallbacks.emplace_back(
        [pass = Pass(compiler.getSourceManager(), settings_)](llvm::PassBuilder& builder) {
          builder.registerPipelineStartEPCallback(
              [pass](llvm::ModulePassManager& passes, llvm::OptimizationLevel) {
                passes.addPass(Pass(pass));
              });
        });
    return std::make_unique<clang::ASTConsumer>();
  }

 private:
  Settings settings_;
};

const clang::FrontendPluginRegistry::Add<Action> registration(
    "culprit", "builds dependence graphs and adds probes");

}  // namespace
}  // namespace culprit::plugin
