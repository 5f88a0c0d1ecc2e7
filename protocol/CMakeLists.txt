culprit_library(protocol Boost::headers nlohmann_json::nlohmann_json Threads::Threads)
