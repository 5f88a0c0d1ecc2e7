// Results, traces and graphs in a form that can go to another machine.
//
// A bundle has no place for a command, an environment or a path outside the project.
#pragma once

#include <set>
#include <stop_token>
#include <string>

#include "analysis/store/bundle_file.h"
#include "analysis/store/snapshot.h"

namespace culprit {

/// Takes the results that are not hidden. The same results always give the same bytes.
BundleParts pack_bundle(const Snapshot& snapshot, const Catalog& catalog,
                        const std::stop_token& stop = {});

/// Trusts nothing: throws Error unless every index is in range and every path is a plain relative
/// one. The snapshot's traces are numbered by `catalog`, which may hold others already.
Snapshot unpack_bundle(const BundleParts& parts, Catalog& catalog,
                       const std::stop_token& stop = {});

/// Every path that a reader of the snapshot might open.
std::set<std::string> paths_in(const Snapshot& snapshot);

}  // namespace culprit
