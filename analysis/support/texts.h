// The text of files, by relative path.
#pragma once

#include <map>
#include <string>

namespace culprit {

using Texts = std::map<std::string, std::string>;

}  // namespace culprit
