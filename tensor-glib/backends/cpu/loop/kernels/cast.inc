/* Casts from one type to every type but the halves, which two-step-casts.c has. */

#define DEFINE_CAST(to)                                                                            \
  static void NAME (to_##to##_from) (void *out, const void *const *inputs, unsigned repeated,      \
                                     int64_t n)                                                    \
  {                                                                                                \
    const T *a = inputs[0];                                                                        \
    GT_EACH_ELEMENT (GT_CAST (to, NAME (gt_load) (a[i])));                                         \
  }
EACH_TARGET (DEFINE_CAST)

/* A copy keeps every bit, a NaN's too. */
static void
NAME (copy) (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  copy_bytes (out, inputs[0], n * (int64_t) sizeof (T));
}

static void
NAME (enter) (GtLoopKernels *kernels)
{
#define ENTER_CAST(to) kernels->cast[TYPE][GT_##to] = NAME (to_##to##_from);
  EACH_TARGET (ENTER_CAST);
  kernels->cast[TYPE][TYPE] = NAME (copy);
}
