/* The running sum of one lane. Eight elements are summed as a tree, so that only one addition in
 * eight waits for the last. Each total in the tree is a rounded sum of one that precedes it and of
 * later elements, so with none negative the totals never go down. */

#if KIND == GT_REAL || BITS == (KIND == GT_COMPLEX ? 128 : 64)

#if KIND == GT_REAL
#define WIDE double
#else
#define WIDE T
#endif

/* Gives how many elements it took, and their sum in @partial. */
GT_INLINE int64_t
NAME (sum_eights) (T *out, const T *in, int64_t n, WIDE base, WIDE *partial)
{
  int64_t i = 0;

#if defined(__AVX2__) && KIND != GT_COMPLEX
  typedef WIDE Totals __attribute__ ((vector_size (32)));
  typedef T Elements
      __attribute__ ((vector_size (4 * sizeof (T)), aligned (sizeof (T)), may_alias));
  const Totals zero = { 0 };
  Totals carry = zero;

  for (; i + 8 <= n; i += 8)
    {
      Totals x[2];

      for (int64_t half = 0; half < 2; half++)
        {
#if BITS == 32
          x[half] = _mm256_cvtps_pd (_mm_loadu_ps (in + i + 4 * half));
#else
          x[half] = ((const Elements *) (in + i))[half];
#endif
          x[half] += (Totals) _mm256_bslli_epi128 ((__m256i) x[half], 8);
          x[half] += (Totals) _mm256_permute_pd (
              _mm256_permute2f128_pd ((__m256d) x[half], (__m256d) x[half], 0x08), 0xf);
        }
      x[1] += __builtin_shufflevector (x[0], x[0], 3, 3, 3, 3);
      for (int half = 0; half < 2 && out != NULL; half++)
        ((Elements *) (out + i))[half] =
            __builtin_convertvector(base + (carry + x[half]), Elements);
      carry += __builtin_shufflevector (x[1], x[1], 3, 3, 3, 3);
    }
  *partial = carry[0];
#else
  for (*partial = 0; i + 8 <= n; i += 8)
    {
      WIDE x[8];

      for (int j = 0; j < 8; j++)
        x[j] = in[i + j];
#pragma GCC unroll 3
      for (int level = 0; level < 3; level++)
#pragma GCC unroll 8
        for (int j = 0; j < 8; j++)
          if (j >> level & 1)
            x[j] += x[(j >> level << level) - 1];
      for (int j = 0; j < 8 && out != NULL; j++)
        out[i + j] = (T) (base + (*partial + x[j]));
      *partial += x[7];
    }
#endif
  return i;
}

static void
NAME (running_sum) (void *out, const void *in, int64_t n, void *total)
{
  const WIDE base = *(WIDE *) total;
  WIDE partial;
  /* Each call is compiled for its own case. */
  int64_t i = out != NULL ? NAME (sum_eights) (out, in, n, base, &partial)
                          : NAME (sum_eights) (NULL, in, n, base, &partial);

  for (; i < n; i++)
    {
      partial += ((const T *) in)[i];
      if (out != NULL)
        ((T *) out)[i] = (T) (base + partial);
    }
  *(WIDE *) total = base + partial;
}

#undef WIDE

#endif
