/* The kernel of logaddexp for one type. Where the estimate gives NaN, the exact definition takes
 * over. */

static void
NAME (run_block) (T *out, const T *a, const T *b, int64_t n)
{
  T results[BLOCK_LENGTH];
  int has_doubts = 0;

  NAME (estimate) (results, a, b, n);
  for (int64_t i = 0; i < n; i++)
    has_doubts |= results[i] != results[i];
  for (int64_t i = 0; has_doubts && i < n; i++)
    if (results[i] != results[i])
      results[i] = (T) gt_logaddexp (a[i], b[i]);
  memcpy (out, results, n * sizeof (T));
}

static void
NAME (run) (void *out, const void *const *inputs, unsigned repeated, int64_t n)
{
  T copies[BLOCK_LENGTH];

  for (int64_t i = 0; repeated != 0 && i < BLOCK_LENGTH; i++)
    copies[i] = *(const T *) inputs[repeated == GT_REPEATED (1)];
  for (int64_t first = 0; first < n; first += BLOCK_LENGTH)
    NAME (run_block)
  ((T *) out + first, repeated == GT_REPEATED (0) ? copies : (const T *) inputs[0] + first,
   repeated == GT_REPEATED (1) ? copies : (const T *) inputs[1] + first,
   n - first < BLOCK_LENGTH ? n - first : BLOCK_LENGTH);
}
