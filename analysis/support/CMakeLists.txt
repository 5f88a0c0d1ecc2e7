pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET GLOBAL libxxhash)
culprit_library(support fmt::fmt PkgConfig::xxhash Threads::Threads)
