/* The table is read in a loop of its own, so that the others vectorise. */
static void
NAME (run_block) (T *out, const T *a, const T *b, int64_t n)
{
  uint64_t indices[BLOCK_LENGTH];
  double nearest[4][BLOCK_LENGTH];
  T results[BLOCK_LENGTH];
  int has_doubts = 0;

  for (int64_t i = 0; i < n; i++)
    indices[i] = gt_bits_F64 (round_to_point (clamped_distance (a[i], b[i])));

  for (int64_t i = 0; i < n; i++)
    {
      const Point *point = &points[(uint32_t) indices[i]];

      nearest[0][i] = point->softplus;
      nearest[1][i] = point->slope;
      if (BITS == 64)
        {
          nearest[2][i] = point->softplus_rest;
          nearest[3][i] = point->slope_rest;
        }
    }
  for (int64_t i = 0; i < n; i++)
    results[i] = (T) estimate (a[i], b[i],
                               &(Point){ nearest[0][i], BITS == 64 ? nearest[2][i] : 0,
                                         nearest[1][i], BITS == 64 ? nearest[3][i] : 0 },
                               BITS == 64);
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

  pthread_once (&points_once, fill_points);
  for (int64_t i = 0; repeated != 0 && i < BLOCK_LENGTH; i++)
    copies[i] = *(const T *) inputs[repeated == GT_REPEATED (1)];
  for (int64_t first = 0; first < n; first += BLOCK_LENGTH)
    NAME (run_block)
  ((T *) out + first, repeated == GT_REPEATED (0) ? copies : (const T *) inputs[0] + first,
   repeated == GT_REPEATED (1) ? copies : (const T *) inputs[1] + first,
   n - first < BLOCK_LENGTH ? n - first : BLOCK_LENGTH);
}
