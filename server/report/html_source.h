// The HTML report's source listings, in which each line shows how likely it is to hold the fault.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "server/report/html.h"
#include "server/report/outline.h"

namespace culprit::report {

/// Lists the files of the shown suspects, of their chains and of the shown failures.
class Listings {
 public:
  Listings(const Diagnosis& diagnosis, const std::vector<const Suspect*>& shown,
           const Sources& sources);

  /// A line's id is this and then its number. Empty if the file is not listed.
  std::string id_prefix(const std::string& file) const;
  /// "file:line", which leads to the line if its file is listed.
  Html link(const std::string& file, std::uint32_t line) const;
  /// The suspect's line among its neighbours.
  Html excerpt(const Suspect& suspect) const;
  /// Every listed file, with long stretches that no failing test ran folded or left out.
  Html files() const;

 private:
  struct File {
    std::size_t index = 0;
    std::vector<std::string> lines;
    std::map<std::uint32_t, const Suspect*> suspects;
    std::set<std::uint32_t> wanted;  ///< The lines that must be in view.
  };

  void want(const std::string& name, std::uint32_t line, const Sources& sources);
  Html rows(const File& file, std::uint32_t first, std::uint32_t last,
            const Suspect* subject) const;
  Html listing(const File& file) const;

  const Diagnosis& diagnosis_;
  std::set<const Suspect*> shown_;
  std::vector<std::string> order_;
  std::map<std::string, File> files_;
};

}  // namespace culprit::report
