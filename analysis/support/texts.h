#pragma once

#include <map>
#include <string>

namespace culprit {

/// The text of files, by relative path.
using Texts = std::map<std::string, std::string>;

}  // namespace culprit
