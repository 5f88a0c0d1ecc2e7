culprit_tests(tpp culprit_tpp)
