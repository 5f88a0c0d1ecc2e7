#include "analysis/instrument/plugin/project_files.h"

#include <clang/Basic/SourceManager.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Path.h>

#include "analysis/support/hash.h"

namespace culprit::plugin {

const SourceFile* ProjectFiles::file_named(llvm::StringRef name) {
  const auto [entry, added] = by_name_.try_emplace(name.str());
  llvm::SmallString<256> real;
  if (added && !llvm::sys::fs::real_path(name, real)) {
    llvm::StringRef path = real;
    if (path.consume_front(settings_.root) && path.consume_front("/")) {
      if (const auto text = llvm::MemoryBuffer::getFile(real)) {
        const std::string_view bytes = (*text)->getBuffer();
        entry->second = {path.str(), content_hash(bytes), classify(path, bytes, settings_.rules)};
      }
    }
  }
  return entry->second ? &*entry->second : nullptr;
}

const SourceFile* ProjectFiles::file_of(clang::FileID id) {
  const auto [entry, added] = by_id_.try_emplace(id);
  if (added) {
    if (const auto file = sources_.getFileEntryRefForID(id)) {
      entry->second = file_named(file->getName());
    }
  }
  return entry->second;
}

Place ProjectFiles::place(clang::SourceLocation location) {
  if (location.isInvalid()) return {};
  location = sources_.getFileLoc(location);
  const auto [id, offset] = sources_.getDecomposedLoc(location);
  if (sources_.getSLocEntry(id).getFile().hasLineDirectives()) {
    const clang::PresumedLoc presumed = sources_.getPresumedLoc(location);
    const SourceFile* origin = file_named(presumed.getFilename());
    if (origin != nullptr && origin != file_of(id)) return {origin, {presumed.getLine(), 0}};
  }
  const SourceFile* file = file_of(id);
  if (file == nullptr) return {};
  return {file, {sources_.getLineNumber(id, offset), sources_.getColumnNumber(id, offset)}};
}

std::string ProjectFiles::main_source() {
  const clang::FileID main = sources_.getMainFileID();
  if (const SourceFile* source = file_of(main)) return source->path;
  const auto file = sources_.getFileEntryRefForID(main);
  return file ? llvm::sys::path::filename(file->getName()).str() : "";
}

std::vector<SourceFile> ProjectFiles::read_so_far() {
  for (auto file = sources_.fileinfo_begin(); file != sources_.fileinfo_end(); ++file) {
    const bool is_system = file->first.getName().starts_with("/usr/") &&
                           !llvm::StringRef(settings_.root).starts_with("/usr/");
    if (!is_system) file_named(file->first.getName());
  }
  std::map<std::string_view, const SourceFile*> files;
  for (const auto& [name, file] : by_name_) {
    if (file) files.emplace(file->path, &*file);
  }
  std::vector<SourceFile> sorted;
  sorted.reserve(files.size());
  for (const auto& [path, file] : files) sorted.push_back(*file);
  return sorted;
}

}  // namespace culprit::plugin
