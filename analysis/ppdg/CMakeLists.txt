culprit_library(ppdg culprit_trace Boost::headers)
