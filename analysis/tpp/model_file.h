// Models as files. docs/formats.md describes them.
#pragma once

#include "analysis/support/files.h"
#include "analysis/tpp/model.h"

namespace culprit::tpp {

/// Probabilities are rounded to a thousandth of their size.
std::string encode_model(const Model& model);

/// Checks every size and index, so that users of the result need not. Throws Error.
Model decode_model(std::string_view bytes);

/// An empty path stands for the model that Culprit comes with. Throws an Error that names the file.
Model load_model(const fs::path& path);

}  // namespace culprit::tpp
