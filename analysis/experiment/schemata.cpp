#include "analysis/experiment/schemata.h"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>

#include "analysis/support/scanning.h"
#include "analysis/support/words.h"

namespace culprit::experiment {
namespace {

constexpr int most_attempts = 5;

bool holds_statements(const Slot& slot) {
  return slot.kind == Slot::Kind::point || slot.kind == Slot::Kind::statement;
}

std::string cast_for(const Slot& slot) { return slot.type.empty() ? "" : "(" + slot.type + ")"; }

std::string wrapped(const Slot& slot, std::string_view text) {
  if (holds_statements(slot)) return fmt::format("{{{}}}", text);
  if (slot.kind == Slot::Kind::condition) return fmt::format("(({})?1:0)", text);
  return fmt::format("{}({})", cast_for(slot), text);
}

}  // namespace

void Schemata::add(const std::string& file, const Variant& variant) {
  Place& place = files_[file][{variant.slot.offset, variant.slot.kind}];
  if (place.number == 0) place = {variant.slot, ++slots_, {}};
  const bool fits = place.slot.length == variant.slot.length && place.number < culprit_most_slots;
  place.variants.try_emplace(variant.text,
                             Choice{static_cast<std::uint32_t>(place.variants.size() + 1), !fits});
}

void Schemata::add(const Proposal& proposal) {
  for (const Variant& variant : proposal.variants) add(proposal.change.line.file, variant);
  if (proposal.unconditional) add(proposal.change.line.file, *proposal.unconditional);
}

std::optional<CulpritChoice> Schemata::choice_for(const std::string& file,
                                                  const Variant& variant) const {
  const Place& place = files_.at(file).at({variant.slot.offset, variant.slot.kind});
  const Choice& choice = place.variants.at(variant.text);
  return choice.is_rejected ? std::nullopt
                            : std::optional(CulpritChoice{place.number, choice.number});
}

std::optional<std::vector<CulpritChoice>> Schemata::choices_for(const Proposal& proposal) const {
  std::vector<CulpritChoice> choices;
  for (const Variant& variant : proposal.variants) {
    const std::optional<CulpritChoice> choice = choice_for(proposal.change.line.file, variant);
    if (!choice) return std::nullopt;
    choices.push_back(*choice);
  }
  return choices;
}

/// A binary search, since a slot may have hundreds of variants and run millions of times.
void Schemata::weave_choice(Place& place, std::span<const Variants::value_type> variants,
                            Woven& woven) {
  std::string& text = woven.text;
  if (variants.size() == 1) {
    const std::size_t begin = text.size();
    text += wrapped(place.slot, variants[0]->first);
    woven.regions.push_back({begin, text.size(), &place, &variants[0]->second});
    return;
  }
  const bool is_code = holds_statements(place.slot);
  const std::size_t half = variants.size() / 2;
  const std::string test =
      fmt::format("CULPRIT_BELOW({},{})", place.number, variants[half]->second.number);
  text += is_code ? "{if(" + test + ")" : "(" + test + "?";
  weave_choice(place, variants.first(half), woven);
  text += is_code ? "else" : ":";
  weave_choice(place, variants.subspan(half), woven);
  text += is_code ? "}" : ")";
}

void Schemata::weave_place(Place& place, std::string_view original, Woven& woven) {
  Variants variants;
  for (auto& entry : place.variants) {
    if (!entry.second.is_rejected) variants.push_back(&entry);
  }
  std::string& text = woven.text;
  if (variants.empty()) {
    text += original;
    return;
  }
  std::ranges::sort(variants, {}, [](const auto* entry) { return entry->second.number; });
  const std::size_t begin = text.size();
  const bool is_code = holds_statements(place.slot);
  text += is_code ? fmt::format("{{if(CULPRIT_ON({}))", place.number)
                  : fmt::format("({}(CULPRIT_ON({})?", cast_for(place.slot), place.number);
  weave_choice(place, variants, woven);
  text += (is_code ? "else" : ":") + wrapped(place.slot, original) + (is_code ? "}" : "))");
  woven.regions.push_back({begin, text.size(), &place, nullptr});
}

Schemata::Woven Schemata::weave(const std::string& file) {
  const std::string_view source = sources_.at(file);
  Woven woven;
  std::size_t done = 0;
  for (auto& [key, place] : files_.at(file)) {
    const Slot& slot = place.slot;
    if (slot.offset < done || slot.offset + slot.length > source.size()) {
      for (auto& [text, choice] : place.variants) choice.is_rejected = true;
      continue;
    }
    woven.text += source.substr(done, slot.offset - done);
    weave_place(place, source.substr(slot.offset, slot.length), woven);
    done = slot.offset + slot.length;
  }
  woven.text += source.substr(done);
  return woven;
}

/// Regions are sorted by their ends, so the first that holds an offset is the innermost.
bool Schemata::reject_within(const Woven& woven, std::size_t first, std::size_t last,
                             bool only_innermost) {
  bool found = false;
  for (auto region = std::ranges::upper_bound(woven.regions, first, {}, &Region::end);
       region != woven.regions.end() && !(only_innermost && found); ++region) {
    if (region->begin > last && region->choice == nullptr) break;
    if (region->begin > last) continue;
    found = true;
    if (region->choice != nullptr) {
      region->choice->is_rejected = true;
    } else {
      for (auto& [text, choice] : region->place->variants) choice.is_rejected = true;
    }
  }
  return found;
}

/// An error in a template or at a later declaration has notes that lead back to its cause. If
/// none is in a slot, all slots of the line are blamed, and failing that those of the function.
bool Schemata::reject(std::string_view errors, const std::map<std::string, Woven>& by_path) {
  struct Mention {
    const Woven* woven;
    std::size_t line;
    std::size_t column;
  };
  std::map<const Woven*, std::vector<std::size_t>> starts;
  for (const auto& [path, woven] : by_path) starts[&woven] = line_starts(woven.text);
  std::vector<std::vector<Mention>> by_error;
  for (const std::string& message : split(errors, "\n")) {
    if (has_any(message, {" error: "}) && !has_any(message, {": note: "})) by_error.emplace_back();
    for (const auto& [path, woven] : by_path) {
      std::size_t line = 0;
      std::size_t column = 0;
      // NOLINTBEGIN(bugprone-unchecked-string-to-number-conversion): the numbers are Clang's.
      if (!by_error.empty() && message.starts_with(path) &&
          std::sscanf(&message[path.size()], ":%zu:%zu:", &line, &column) == 2 &&
          line - 1 < starts[&woven].size()) {
        by_error.back().push_back({&woven, line, column});
      }
      // NOLINTEND(bugprone-unchecked-string-to-number-conversion)
    }
  }
  enum Scope { offset, line, function };
  const auto blame = [&](const Mention& mention, Scope scope) {
    const std::vector<std::size_t>& lines = starts[mention.woven];
    std::size_t first = mention.line;
    std::size_t last = mention.line;
    for (const Range& range : mention.woven->functions) {
      if (scope != function || mention.line < range.begin.line || mention.line > range.end.line)
        continue;
      first = std::min<std::size_t>(first, range.begin.line);
      last = std::max<std::size_t>(last, range.end.line);
    }
    const std::size_t begin = lines[first - 1] + (scope == offset ? mention.column - 1 : 0);
    const std::size_t end = scope == offset       ? begin
                            : last < lines.size() ? lines[last] - 1
                                                  : SIZE_MAX;
    return reject_within(*mention.woven, begin, end, scope == offset);
  };
  return std::ranges::any_of(std::array{offset, line, function}, [&](Scope scope) {
    return std::ranges::count_if(by_error, [&](const std::vector<Mention>& mentions) {
             return std::ranges::any_of(
                 mentions, [&](const Mention& mention) { return blame(mention, scope); });
           }) > 0;
  });
}

std::optional<fs::path> Schemata::compile(UnitKey unit, Rebuilder& rebuilder,
                                          const std::stop_token& stop) {
  for (int attempt = 0; attempt < most_attempts; ++attempt) {
    std::map<std::string, Woven> by_path;
    Texts texts;
    std::unique_lock lock(mutex_);
    for (const SourceFile& file : rebuilder.unit(unit).files) {
      if (!files_.contains(file.path)) continue;
      texts[file.path] = (by_path[rebuilder.root() / file.path] = weave(file.path)).text;
    }
    lock.unlock();
    for (const FunctionId id : rebuilder.unit(unit).functions) {
      const Function* function = rebuilder.function(id);
      const auto woven =
          function != nullptr ? by_path.find(rebuilder.root() / function->file) : by_path.end();
      if (woven != by_path.end()) woven->second.functions.push_back(function->range);
    }
    const Rebuilder::Compiled compiled = rebuilder.compile(unit, texts, stop);
    lock.lock();
    if (compiled.object || !reject(compiled.errors, by_path)) return compiled.object;
  }
  return std::nullopt;
}

}  // namespace culprit::experiment
