#pragma once

/* Gives the result of a call, or, if that is NULL or FALSE, returns the same from the caller. */
#define TRY(call)                                                                                  \
  ({                                                                                               \
    __auto_type try_result = (call);                                                               \
    if (!try_result)                                                                               \
      return 0;                                                                                    \
    try_result;                                                                                    \
  })
