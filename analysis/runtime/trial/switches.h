/* Included ahead of a source file into which changes have been woven. Valid in every C and C++. */
#ifndef CULPRIT_RUNTIME_TRIAL_SWITCHES_H
#define CULPRIT_RUNTIME_TRIAL_SWITCHES_H

#ifdef __cplusplus
#define CULPRIT_AT_RUN_TIME (!__builtin_is_constant_evaluated())
extern "C" {
#else
#define CULPRIT_AT_RUN_TIME 1
#endif

/* By slot, the variant that is chosen, or 0 for the original. */
extern unsigned short __culprit_variants[];
/* Whether this execution of the slot is one to change. */
int __culprit_is_due(unsigned slot);

#ifdef __cplusplus
}
#endif

#define CULPRIT_ON(slot) (CULPRIT_AT_RUN_TIME && __culprit_variants[slot] && __culprit_is_due(slot))
#define CULPRIT_BELOW(slot, variant) (__culprit_variants[slot] < (variant))

#endif
