// The places to which a job may write. All are in memory of a fixed size.
#pragma once

#include <sys/statfs.h>

#include <string>
#include <vector>

#include "analysis/sandbox/messages.h"

namespace culprit::sandbox {

class Mounts {
 public:
  /// Makes this process a mount namespace of its own.
  explicit Mounts(Layout layout);

  const std::string& layer() const { return layer_; }
  /// Shows the project under a layer, with all that earlier jobs wrote gone.
  void prepare(const std::string& layer);

 private:
  void attach(const std::string& source, const std::string& path, const char* type,
              const std::string& options = "");

  Layout layout_;
  std::string layer_;
  std::vector<std::string> mounted_;
  struct statfs when_clean_{};
};

}  // namespace culprit::sandbox
