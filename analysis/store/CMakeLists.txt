find_package(SQLite3 REQUIRED)
culprit_library(store culprit_trace SQLite::SQLite3)
