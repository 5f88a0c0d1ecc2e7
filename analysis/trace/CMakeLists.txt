pkg_check_modules(zstd REQUIRED IMPORTED_TARGET GLOBAL libzstd)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET GLOBAL libelf)
culprit_library(trace culprit_program PkgConfig::zstd PkgConfig::elf Boost::headers)
