// The text that the user sees now, in the editor or on disk, and where tested code is in it.
#pragma once

#include <list>
#include <map>
#include <optional>
#include <string>

#include "server/lsp/snapshot.h"

namespace culprit::lsp {

class Documents {
 public:
  explicit Documents(protocol::Encoding encoding = protocol::Encoding::utf16)
      : encoding_(encoding) {}

  void open(const protocol::TextDocumentItem& item);
  /// After a change that comes out of order, nothing is located until the whole text comes again.
  void change(const protocol::DidChangeParams& params);
  void close(const std::string& uri);
  /// Returns whether any file that is not open in the editor has changed.
  bool forget_changed_files();

  /// The real path of the file, unless its marks go to another of its names.
  std::optional<fs::path> path_of(const std::string& uri) const;
  std::optional<std::int64_t> version_of(const std::string& uri) const;

  /// Absent if the range's first line has been edited. Without columns, it is the line's text.
  std::optional<protocol::Location> locate(const TestedFile& file, const Range& range);
  protocol::Position end_of_line(const TestedFile& file, std::uint32_t current_line);

  /// Whether the user sees the very text that was tested.
  bool is_as_tested(const TestedFile& file);
  /// The file must be as tested.
  protocol::WorkspaceEdit workspace_edit(const TestedFile& file,
                                         const std::vector<PlacedEdit>& edits);

 private:
  struct Document {
    std::string uri;
    fs::path path;
    protocol::Lines lines;
    std::int64_t version = 0;
    bool in_step = true;
    fs::file_time_type written;  ///< Of a closed file.
    std::list<LineMap> maps;     ///< One for each text of it that was tested lately.
  };

  Document& document_of(const TestedFile& file);
  static const LineMap& line_map(Document& document, const TestedFile& file);
  protocol::Position moved(const TestedFile& file, Position tested, std::uint32_t current_line);

  protocol::Encoding encoding_;
  std::map<std::string, Document> open_;
  std::map<fs::path, std::string> open_uris_;
  std::map<fs::path, Document> closed_;
};

}  // namespace culprit::lsp
