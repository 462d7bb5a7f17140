/* Rounding seldom leaves a singular matrix an exact zero for a pivot. It leaves one that is lost in
 * the rounding error of the terms that cancelled to make it, whatever the matrix's scale. */

#if KIND == GT_COMPLEX
#define MAGNITUDE cabs
#else
#define MAGNITUDE fabs
#endif

GT_INLINE gboolean
NAME (has_lost_pivot) (const T *lu, gsize n)
{
  const gdouble epsilon = sizeof (PART) == sizeof (gfloat) ? FLT_EPSILON : DBL_EPSILON;

  for (gsize j = 0; j < n; j++)
    {
      gdouble pivot = MAGNITUDE (lu[j + j * n]);
      /* No element of L is as great as 2, so this mostly spares reading along its rows. */
      gdouble bound = 2 * epsilon * (gdouble) j;
      gboolean may_be_lost = n <= 16 || pivot == 0;
      gdouble noise = 0;

      for (gsize k = 0; k < j && !may_be_lost; k++)
        may_be_lost = bound * MAGNITUDE (lu[k + j * n]) >= pivot;
      for (gsize k = 0; k < j && may_be_lost; k++)
        noise += epsilon * MAGNITUDE (lu[j + k * n]) * MAGNITUDE (lu[k + j * n]);
      if (pivot == 0 || (pivot <= noise && isfinite (noise)))
        return TRUE;
    }
  return FALSE;
}

#undef MAGNITUDE
