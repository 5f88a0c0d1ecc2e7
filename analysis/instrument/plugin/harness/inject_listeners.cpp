// Enters a listener's source right after its framework's header.
//
// A listener says in comment lines where it belongs:
//   // after: NAME...   the file names that the framework's header goes by
//   // define: MACRO... what to define before that header
//   // when: MACRO...   the framework's macros that show that a unit holds tests
// A unit that merely includes the header may be linked without the framework. So the listener's
// inline function `__culprit_listen_<file name>` is made a constructor only on such a macro.
#include <clang/AST/ASTConsumer.h>
#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/Preprocessor.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/LineIterator.h>
#include <llvm/Support/Path.h>

#include "analysis/instrument/plugin/harness/harness.h"

namespace culprit::plugin {
namespace {

struct Listener {
  std::filesystem::path source;
  std::vector<std::string> headers;
  std::vector<clang::IdentifierInfo*> defines;
  std::vector<clang::IdentifierInfo*> triggers;
  /// A header may include itself again before it has declared everything.
  int open_headers = 0;
  bool started = false;
};

Listener read_listener(const std::filesystem::path& source, clang::Preprocessor& preprocessor) {
  Listener listener{.source = source};
  const auto text = llvm::MemoryBuffer::getFile(source.native());
  if (!text) return listener;
  for (llvm::line_iterator line(**text); !line.is_at_end() && line->starts_with("//"); ++line) {
    const auto [key, rest] = line->split(':');
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(rest, words);
    for (const llvm::StringRef word : words) {
      if (key == "// after") listener.headers.push_back(word.str());
      if (key == "// define") listener.defines.push_back(preprocessor.getIdentifierInfo(word));
      if (key == "// when") listener.triggers.push_back(preprocessor.getIdentifierInfo(word));
    }
  }
  return listener;
}

class Injector : public clang::PPCallbacks {
 public:
  Injector(clang::CompilerInstance& compiler, std::vector<Listener> listeners)
      : compiler_(compiler), listeners_(std::move(listeners)) {}

  void LexedFileChanged(clang::FileID file, LexedFileChangeReason reason,
                        clang::SrcMgr::CharacteristicKind /*kind*/, clang::FileID previous,
                        clang::SourceLocation location) override {
    const bool entering = reason == LexedFileChangeReason::EnterFile;
    const auto header = sources().getFileEntryRefForID(entering ? file : previous);
    if (!header) return;
    const llvm::StringRef name = llvm::sys::path::filename(header->getName());
    for (Listener& listener : listeners_) {
      if (!llvm::is_contained(listener.headers, name)) continue;
      if (header->getName() == listener.source.native()) continue;
      if (entering) {
        define_macros(listener, sources().getLocForStartOfFile(file));
        ++listener.open_headers;
      } else if (--listener.open_headers == 0) {
        enter(listener, location);
      }
    }
  }

  void MacroExpands(const clang::Token& name, const clang::MacroDefinition& /*definition*/,
                    clang::SourceRange /*range*/, const clang::MacroArgs* /*arguments*/) override {
    for (Listener& listener : listeners_) {
      if (!listener.started && llvm::is_contained(listener.triggers, name.getIdentifierInfo())) {
        start(listener);
      }
    }
  }

 private:
  clang::SourceManager& sources() const { return compiler_.getSourceManager(); }

  void define_macros(const Listener& listener, clang::SourceLocation location) const {
    clang::Preprocessor& preprocessor = compiler_.getPreprocessor();
    for (clang::IdentifierInfo* name : listener.defines) {
      if (preprocessor.isMacroDefined(name)) continue;
      preprocessor.appendDefMacroDirective(name, preprocessor.AllocateMacroInfo(location));
    }
  }

  /// As a system header, so that no warning flag of the project's applies to it.
  void enter(const Listener& listener, clang::SourceLocation location) const {
    const auto source = compiler_.getFileManager().getOptionalFileRef(listener.source.native());
    if (!source) return;
    compiler_.getPreprocessor().getHeaderSearchInfo().MarkFileSystemHeader(*source);
    compiler_.getPreprocessor().EnterSourceFile(
        sources().createFileID(*source, location, clang::SrcMgr::C_System), nullptr, location);
  }

  void start(Listener& listener) const {
    if (!compiler_.hasASTContext()) return;
    clang::ASTContext& context = compiler_.getASTContext();
    const std::string name = "__culprit_listen_" + listener.source.stem().native();
    auto* function = context.getTranslationUnitDecl()
                         ->lookup(&context.Idents.get(name))
                         .find_first<clang::FunctionDecl>();
    if (function == nullptr) return;
    listener.started = true;
    function->addAttr(clang::ConstructorAttr::CreateImplicit(context, nullptr));
    compiler_.getASTConsumer().HandleTopLevelDecl(clang::DeclGroupRef(function));
  }

  clang::CompilerInstance& compiler_;
  std::vector<Listener> listeners_;
};

}  // namespace

void inject_listeners(clang::CompilerInstance& compiler, const std::filesystem::path& lib_dir) {
  if (!compiler.getLangOpts().CPlusPlus11) return;
  std::vector<Listener> listeners;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(lib_dir / "listeners", ignored)) {
    listeners.push_back(read_listener(entry.path(), compiler.getPreprocessor()));
  }
  llvm::sort(listeners, [](const Listener& a, const Listener& b) { return a.source < b.source; });
  compiler.getPreprocessor().addPPCallbacks(
      std::make_unique<Injector>(compiler, std::move(listeners)));
}

}  // namespace culprit::plugin
