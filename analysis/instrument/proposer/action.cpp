// The proposer: a Clang plugin that answers a ProposalRequest, whose path is its argument.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendPluginRegistry.h>

#include "analysis/instrument/proposer/workshop.h"
#include "analysis/program/role.h"
#include "analysis/support/files.h"

namespace culprit::proposer {
namespace {

using namespace clang;

/// Finds the functions that a file defines. One instantiation stands for a template, since only
/// that has types.
class Finder : public DynamicRecursiveASTVisitor {
 public:
  explicit Finder(const FileText& file) : file_(file) {
    ShouldVisitTemplateInstantiations = true;
    TraverseDecl(file.context().getTranslationUnitDecl());
  }

  bool TraverseDecl(Decl* declaration) override {
    const SourceManager& sources = file_.context().getSourceManager();
    if (declaration == nullptr || (!file_.offset_of(declaration->getLocation()) &&
                                   sources.isInSystemHeader(declaration->getLocation()))) {
      return true;
    }
    return DynamicRecursiveASTVisitor::TraverseDecl(declaration);
  }

  bool VisitFunctionDecl(FunctionDecl* function) override {
    if (!function->doesThisDeclarationHaveABody() || function->getBody() == nullptr ||
        function->isDependentContext() || function->isDefaulted()) {
      return true;
    }
    if (const auto offset = file_.offset_of(function->getBody()->getBeginLoc())) {
      functions.try_emplace(*offset, function);
    }
    return true;
  }

  bool VisitLambdaExpr(LambdaExpr* lambda) override {
    if (const FunctionTemplateDecl* generic = lambda->getDependentCallOperator()) {
      for (FunctionDecl* each : generic->specializations()) VisitFunctionDecl(each);
    }
    return VisitFunctionDecl(lambda->getCallOperator());
  }

  std::map<std::uint32_t, const FunctionDecl*> functions;

 private:
  const FileText& file_;
};

class Consumer : public ASTConsumer {
 public:
  Consumer(CompilerInstance& compiler, ProposalRequest request)
      : compiler_(compiler), request_(std::move(request)) {}

  bool shouldSkipFunctionBody(Decl* function) override {
    return compiler_.getSourceManager().isInSystemHeader(function->getLocation());
  }

  void HandleTranslationUnit(ASTContext& context) override {
    std::vector<Proposal> proposals;
    for (const WantedFile& wanted : request_.files) {
      const auto entry =
          compiler_.getFileManager().getOptionalFileRef(request_.root + "/" + wanted.path);
      const FileID file = entry ? context.getSourceManager().translateFile(*entry) : FileID();
      if (file.isValid()) propose(FileText(context, file), wanted, proposals);
    }
    try {
      write_file(request_.answer_path, encode(proposals));
    } catch (const Error& error) {
      llvm::errs() << error.what() << '\n';
    }
  }

 private:
  void propose(const FileText& file, const WantedFile& wanted, std::vector<Proposal>& proposals) {
    Workshop shop(file, wanted, request_.misprints, proposals);
    const Finder finder(file);
    for (const auto& [offset, function] : finder.functions) shop.stock.add(*function);
    for (const auto& [offset, function] : finder.functions) {
      const auto begin = file.offset_of(function->getLocation()).value_or(offset);
      const auto end = file.offset_of(function->getBody()->getEndLoc());
      if (!end || !shop.wants_any({std::min(begin, offset), *end}) ||
          names_script_assertion(function->getNameAsString()))
        continue;
      const Layout layout = lay_out(*function, file);
      for (const Site& site : layout.sites) change_expressions(shop, site);
      change_statements(shop, layout);
    }
  }

  CompilerInstance& compiler_;
  ProposalRequest request_;
};

class Action : public PluginASTAction {
 protected:
  ActionType getActionType() override { return AddBeforeMainAction; }

  bool ParseArgs(const CompilerInstance&, const std::vector<std::string>& arguments) override {
    try {
      request_ = decode<ProposalRequest>(read_file(arguments.at(0)));
      return true;
    } catch (const std::exception& error) {
      llvm::errs() << error.what() << '\n';
      return false;
    }
  }

  std::unique_ptr<ASTConsumer> CreateASTConsumer(CompilerInstance& compiler,
                                                 llvm::StringRef) override {
    compiler.getFrontendOpts().SkipFunctionBodies = true;
    return std::make_unique<Consumer>(compiler, std::move(request_));
  }

 private:
  ProposalRequest request_;
};

const FrontendPluginRegistry::Add<Action> registration("proposer", "proposes changes to try");

}  // namespace
}  // namespace culprit::proposer
