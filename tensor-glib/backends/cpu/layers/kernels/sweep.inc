/* The loops that every pass shares. GtSweep says what they walk. */

/* What a pass sees of one SIMD vector of elements, and what it gives. */
typedef struct
{
  VECTOR x;
  VECTOR y;
  VECTOR z;
  VECTOR positions[GT_N_LAYER_ARRAYS - GT_N_FULL_ARRAYS];
  VECTOR coefficients[GT_N_COEFFICIENTS];
  VECTOR numbers[2];
  /* GT_LANE_HIGH, before it is rounded to the type. */
  Wide origin[N_PARTS];
  /* Whether @out starts as what an earlier pass kept there. */
  bool has_kept;
  bool is_repeat;

  VECTOR out;
  VECTOR terms[2];
  Wide wide_terms[N_PARTS];
} NAME (Visit);

#define VISIT NAME (Visit)
#define PASS(name) static inline void NAME (pass_##name) (VISIT * visit)
#define COEFFICIENT(name) (visit->coefficients[GT_LANE_##name])

#define N_TOTALS(uses) ((((uses) &GT_PASS_TOTALS) != 0) + (((uses) &GT_PASS_TWO_SUMS) != 0))
#define FOR_EACH_PART_OF_TOTALS(uses)                                                              \
  FOR_UNROLLED (total, N_TOTALS (uses))                                                            \
    FOR_UNROLLED (part, N_PARTS)

/* Gives @flag, but keeps the compiler from copying a loop for each of its values. */
GT_INLINE bool
NAME (vary) (int flag)
{
  __asm__ volatile("" : "+r"(flag));
  return flag;
}

GT_INLINE void
NAME (load_coefficients) (VISIT *visit, const GtLanes *lanes, int64_t item, bool is_across)
{
  if (is_across)
    {
      FOR_UNROLLED (i, GT_N_COEFFICIENTS)
        visit->coefficients[i] = NAME (load_narrowed) (&lanes->values[i][item * WIDTH]);
      FOR_UNROLLED (part, N_PARTS)
        visit->origin[part] =
            ((const UnalignedWide *) &lanes->values[GT_LANE_HIGH][item * WIDTH])[part];
    }
  else
    {
      FOR_UNROLLED (i, GT_N_COEFFICIENTS)
        visit->coefficients[i] = ALL (lanes->values[i][item]);
      FOR_UNROLLED (part, N_PARTS)
        visit->origin[part] = lanes->values[GT_LANE_HIGH][item] - (Wide){ 0 };
    }
}

GT_INLINE void
NAME (load_elements) (VISIT *visit, char *const *at, unsigned uses, bool is_across)
{
  if (uses & GT_PASS_REUSES)
    visit->out = AT (at[GT_LAYER_OUT], 0);
  if (uses & GT_USES (X))
    visit->x = AT (at[GT_LAYER_X], 0);
  if (uses & GT_USES (Y))
    visit->y = AT (at[GT_LAYER_Y], 0);
  if (uses & GT_USES (Z))
    visit->z = AT (at[GT_LAYER_Z], 0);
  FOR_UNROLLED (i, GT_N_LAYER_ARRAYS - GT_N_FULL_ARRAYS)
    if (uses & GT_USES (P0) << i)
      visit->positions[i] =
          is_across ? ALL (*(const T *) at[GT_LAYER_P0 + i]) : (VECTOR) AT (at[GT_LAYER_P0 + i], 0);
}

/* The totals of a group of steps, in the type of their terms. */
typedef struct
{
  VECTOR totals[2];
  Wide wide_totals[2][N_PARTS];
} NAME (Group);

GT_INLINE void
NAME (start_group) (NAME (Group) * group, unsigned uses)
{
  FOR_EACH_PART_OF_TOTALS (uses)
  {
    group->totals[total] = ALL (uses & GT_PASS_MAXIMUM ? -INFINITY : -0.0);
    group->wide_totals[total][part] = -(Wide){ 0 };
  }
}

/* A maximum leaves out NaN. */
GT_INLINE void
NAME (add_to_group) (NAME (Group) * group, const VISIT *visit, unsigned uses)
{
  FOR_UNROLLED (total, N_TOTALS (uses))
    if (uses & GT_PASS_MAXIMUM)
      group->totals[total] = NAME (greater) (visit->terms[total], group->totals[total]);
    else if (uses & GT_PASS_WIDE)
      FOR_UNROLLED (part, N_PARTS)
        group->wide_totals[total][part] =
            total == 0 ? group->wide_totals[0][part] + visit->wide_terms[part]
                       : (Wide) VECTOR_MULADD_F64 (visit->wide_terms[part], visit->wide_terms[part],
                                                   group->wide_totals[1][part]);
    else
      group->totals[total] += visit->terms[total];
}

GT_INLINE Wide
NAME (get_group_total) (const NAME (Group) * group, int total, int part, unsigned uses)
{
  return uses & GT_PASS_WIDE ? group->wide_totals[total][part]
                             : NAME (widen) (group->totals[total], part);
}

GT_INLINE void
NAME (store_totals) (const GtSweep *sweep, Wide totals[2][N_PARTS], int64_t item, unsigned uses)
{
  const bool is_maximum = uses & GT_PASS_MAXIMUM;

  FOR_UNROLLED (total, N_TOTALS (uses))
    {
      double *row = sweep->totals + total * sweep->totals_pitch;
      Wide *parts = totals[total];

      if (!sweep->is_across)
        row[item] =
            combine_slots (EITHER (combine (parts[0], parts[1], is_maximum), parts[0]), is_maximum);
      else
        FOR_UNROLLED (part, N_PARTS)
          {
            UnalignedWide *place = (UnalignedWide *) &row[item * WIDTH] + part;

            *place = sweep->starts ? parts[part] : combine (*place, parts[part], is_maximum);
          }
    }
}

/* The elements that are left over are taken in a vector that ends with the lane, and so overlaps the
 * last whole one. It is computed first and stored last, since a pass may read what it overwrites. */
SHARED_LOOPS void
NAME (sweep) (const GtSweep *sweep, unsigned uses, void (*pass) (VISIT *visit))
{
  const bool is_maximum = uses & GT_PASS_MAXIMUM;
  const bool has_groups = uses & (GT_PASS_SUM | GT_PASS_TWO_SUMS);
  const bool is_across = sweep->is_across;
  const bool streams = sweep->streams;
  const int64_t n_steps = sweep->n_steps;
  int64_t steps[GT_N_LAYER_ARRAYS];
  int64_t distances[GT_N_FULL_ARRAYS];
  VISIT visit;

  FOR_UNROLLED (i, GT_N_LAYER_ARRAYS)
    steps[i] = sweep->arrays[i].step;
  FOR_UNROLLED (i, GT_N_FULL_ARRAYS)
    distances[i] = sweep->arrays[i].prefetch_distance;
  FOR_UNROLLED (i, 2)
    visit.numbers[i] = ALL (sweep->lanes->settings.numbers[i]);
  visit.has_kept = sweep->has_kept;
  visit.is_repeat = sweep->lanes->n_repeats > 0;

  for (int64_t item = 0; item < sweep->n_items; item++)
    {
      char *at[GT_N_LAYER_ARRAYS];
      char *last_at[GT_N_LAYER_ARRAYS] = { NULL };
      int64_t n_left = n_steps;
      VECTOR last_out = { 0 };
      NAME (Group) last_group;
      Wide totals[2][N_PARTS];

      FOR_UNROLLED (i, GT_N_LAYER_ARRAYS)
        if (uses & 1U << i)
          at[i] = sweep->arrays[i].data + item * sweep->arrays[i].item_stride;
      NAME (load_coefficients) (&visit, sweep->lanes, sweep->first_item + item, is_across);
      NAME (start_group) (&last_group, uses);
      FOR_EACH_PART_OF_TOTALS (uses)
      totals[total][part] = (is_maximum ? -INFINITY : -0.0) - (Wide){ 0 };

      if (sweep->n_left_over > 0)
        {
          const int64_t offset =
              ((n_steps - 1) * WIDTH + sweep->n_left_over) * (int64_t) sizeof (T);

          FOR_UNROLLED (i, GT_N_LAYER_ARRAYS)
            if (uses & 1U << i)
              last_at[i] = at[i] + (steps[i] != 0 ? offset : 0);
          NAME (load_elements) (&visit, last_at, uses, false);
          pass (&visit);
          if (uses & GT_USES (OUT))
            last_out = visit.out;
          NAME (add_to_group) (&last_group, &visit, uses);
        }

      do
        {
          int64_t n = has_groups && n_left > GT_GROUP_LENGTH ? GT_GROUP_LENGTH : n_left;
          NAME (Group) group;

          NAME (start_group) (&group, uses);
          n_left -= n;
          SETTLE_SCALAR (n);
          do
            {
              NAME (load_elements)
              (&visit, at, uses, uses & GT_USES (P0) && NAME (vary) (is_across));
              pass (&visit);
              NAME (add_to_group) (&group, &visit, uses);
              if (uses & GT_USES (OUT) && !(uses & GT_PASS_TOTALS)
                  && __builtin_expect (NAME (vary) (streams), 0))
                gt_stream_vector (at[GT_LAYER_OUT], (GtBits) visit.out);
              else if (uses & GT_USES (OUT))
                {
                  AT (at[GT_LAYER_OUT], 0) = visit.out;
                  prefetch (at[GT_LAYER_OUT], distances[GT_LAYER_OUT]);
                }
              FOR_UNROLLED (i, GT_N_FULL_ARRAYS)
                if (i != GT_LAYER_OUT && uses & 1U << i)
                  prefetch (at[i], distances[i]);
              FOR_UNROLLED (i, GT_N_LAYER_ARRAYS)
                if (uses & 1U << i)
                  {
                    at[i] = (char *) ((uintptr_t) at[i] + steps[i]);
                    SETTLE_SCALAR (at[i]);
                  }
            }
          while (--n > 0);
          FOR_EACH_PART_OF_TOTALS (uses)
          totals[total][part] = combine (
              totals[total][part], NAME (get_group_total) (&group, total, part, uses), is_maximum);
        }
      while (has_groups && n_left > 0);

      if (sweep->n_left_over > 0)
        {
          if (uses & GT_USES (OUT))
            AT (last_at[GT_LAYER_OUT], 0) = last_out;
          FOR_EACH_PART_OF_TOTALS (uses)
          {
            Wide last = NAME (get_group_total) (&last_group, total, part, uses);
            int64_t n_overlapping = WIDTH - sweep->n_left_over - part * WIDE_WIDTH;

            totals[total][part] =
                combine (totals[total][part], is_maximum ? last : clear_slots (last, n_overlapping),
                         is_maximum);
          }
        }
      if (!(uses & GT_USES (OUT)) || sweep->totals != NULL)
        NAME (store_totals) (sweep, totals, sweep->first_item + item, uses);
    }
}
