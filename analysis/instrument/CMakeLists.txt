culprit_subdirectories()
