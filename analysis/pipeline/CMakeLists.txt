culprit_library(pipeline culprit_runner culprit_store $<TARGET_NAME_IF_EXISTS:culprit_diagnosis>)
