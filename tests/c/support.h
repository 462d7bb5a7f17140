#pragma once

#include <tensor-glib/tensor-glib.h>

/* Evaluates a call that takes `&error`, and asserts that it succeeds. */
#define SUCCEEDS(call)                                                                             \
  ({                                                                                               \
    GError *error = NULL;                                                                          \
    __auto_type result = (call);                                                                   \
    g_assert_no_error (error);                                                                     \
    g_assert_true (result);                                                                        \
    result;                                                                                        \
  })

#define SHAPE(...) (const gint64[]){ __VA_ARGS__ }, G_N_ELEMENTS (((const gint64[]){ __VA_ARGS__ }))

static inline gdouble
sum_of (GTensor *tensor)
{
  g_autoptr (GTensor) sum = SUCCEEDS (gtensor_sum (tensor, &error));
  g_autoptr (GTensorScalar) value = SUCCEEDS (gtensor_to_scalar (sum, &error));

  return gtensor_scalar_get_double (value);
}
