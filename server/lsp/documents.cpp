#include "server/lsp/documents.h"

#include <algorithm>

#include "analysis/support/byte_order_mark.h"
#include "analysis/support/error.h"
#include "protocol/uri.h"

namespace culprit::lsp {
namespace {

/// Nested workspace folders may each have tested another text of one file.
constexpr std::size_t maps_kept = 4;

fs::file_time_type time_written(const fs::path& path) {
  std::error_code missing;
  return fs::last_write_time(path, missing);
}

std::size_t indentation(std::string_view line) {
  return std::min(line.size(), line.find_first_not_of(" \t"));
}

}  // namespace

void Documents::open(const protocol::TextDocumentItem& item) {
  const std::optional<fs::path> path = protocol::to_path(item.uri);
  if (!path) return;
  const Document& document = open_[item.uri] = {.uri = item.uri,
                                                .path = real_path(*path),
                                                .lines = protocol::split_lines(item.text),
                                                .version = item.version};
  open_uris_[document.path] = item.uri;
  closed_.erase(document.path);
}

void Documents::change(const protocol::DidChangeParams& params) {
  const auto found = open_.find(params.text_document.uri);
  if (found == open_.end()) return;
  Document& document = found->second;
  const bool in_order = params.text_document.version >= document.version;
  document.version = std::max(document.version, params.text_document.version);
  for (const protocol::ContentChange& change : params.content_changes) {
    document.in_step = in_order && (document.in_step || !change.range);
    const protocol::Splice edit = apply_change(document.lines, change, encoding_);
    for (LineMap& map : document.maps) map.follow(edit, document.lines);
  }
}

void Documents::close(const std::string& uri) {
  const auto closed = open_.extract(uri);
  if (!closed) return;
  open_uris_.erase(closed.mapped().path);
  for (const auto& [other_uri, document] : open_) open_uris_.emplace(document.path, other_uri);
}

bool Documents::forget_changed_files() {
  return std::erase_if(closed_, [](const auto& entry) {
           return time_written(entry.first) != entry.second.written;
         }) > 0;
}

std::optional<fs::path> Documents::path_of(const std::string& uri) const {
  if (const auto open = open_.find(uri); open != open_.end()) {
    const fs::path& path = open->second.path;
    return open_uris_.at(path) == uri ? std::optional(path) : std::nullopt;
  }
  const std::optional<fs::path> path = protocol::to_path(uri);
  return path ? std::optional(real_path(*path)) : std::nullopt;
}

std::optional<std::int64_t> Documents::version_of(const std::string& uri) const {
  const auto open = open_.find(uri);
  return open == open_.end() ? std::nullopt : std::optional(open->second.version);
}

Documents::Document& Documents::document_of(const TestedFile& file) {
  if (const auto uri = open_uris_.find(file.path); uri != open_uris_.end()) {
    return open_.at(uri->second);
  }
  const auto [entry, is_new] = closed_.try_emplace(file.path);
  Document& document = entry->second;
  if (!is_new) return document;
  document = {.uri = file.uri, .path = file.path, .written = time_written(file.path)};
  try {
    document.lines = protocol::split_lines(without_byte_order_mark(read_file(file.path)));
  } catch (const Error&) {
    document.in_step = false;
  }
  return document;
}

const LineMap& Documents::line_map(Document& document, const TestedFile& file) {
  std::list<LineMap>& maps = document.maps;
  const auto known = std::ranges::find(maps, file.text->hash,
                                       [](const LineMap& map) { return map.tested().hash; });
  if (known == maps.end()) {
    maps.emplace_front(file.text, document.lines);
  } else {
    maps.splice(maps.begin(), maps, known);
  }
  if (maps.size() > maps_kept) maps.pop_back();
  return maps.front();
}

protocol::Position Documents::moved(const TestedFile& file, Position tested,
                                    std::uint32_t current_line) {
  const std::string& was = file.text->lines[tested.line - 1];
  const protocol::Lines& lines = document_of(file).lines;
  // Only the empty line after the last line end can be missing.
  if (current_line == lines.size()) return end_of_line(file, current_line - 1);
  const std::string& is = lines[current_line];
  return {current_line, to_character(is, map_column(was, tested.column - 1, is), encoding_)};
}

std::optional<protocol::Location> Documents::locate(const TestedFile& file, const Range& range) {
  Document& document = document_of(file);
  if (!document.in_step || range.begin.line == 0) return std::nullopt;
  const LineMap& map = line_map(document, file);
  const std::optional<std::uint32_t> first = map.find(range.begin.line - 1);
  if (!first) return std::nullopt;

  const auto position = [&](std::uint32_t line, std::size_t byte) {
    return protocol::Position{line, to_character(document.lines[line], byte, encoding_)};
  };
  const std::string& text = document.lines[*first];
  protocol::Range now = {position(*first, indentation(text)), position(*first, text.size())};
  if (range.begin.column > 0) now.start = moved(file, range.begin, *first);
  if (range.end.column > 0 && range.end > range.begin) {
    if (const auto last = map.find(range.end.line - 1)) now.end = moved(file, range.end, *last);
  }
  return protocol::Location{document.uri, now};
}

protocol::Position Documents::end_of_line(const TestedFile& file, std::uint32_t current_line) {
  const std::string& text = document_of(file).lines.at(current_line);
  return {current_line, to_character(text, text.size(), encoding_)};
}

bool Documents::is_as_tested(const TestedFile& file) {
  const Document& document = document_of(file);
  const bool is_current =
      open_uris_.contains(file.path) || time_written(file.path) == document.written;
  return document.in_step && is_current && file.text->equals(document.lines);
}

protocol::WorkspaceEdit Documents::workspace_edit(const TestedFile& file,
                                                  const std::vector<PlacedEdit>& edits) {
  const std::string& uri = document_of(file).uri;
  protocol::WorkspaceEdit whole = {.uri = uri, .version = version_of(uri)};
  for (const auto& [range, text] : edits) {
    whole.edits.push_back({{moved(file, range.begin, range.begin.line - 1),
                            moved(file, range.end, range.end.line - 1)},
                           text});
  }
  return whole;
}

}  // namespace culprit::lsp
