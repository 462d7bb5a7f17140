/* The reducer for factors of one type. */

#if KIND == GT_COMPLEX
#define WIDE double _Complex
#define OF_WIDE(name) name##_C128
#else
#define WIDE double
#define OF_WIDE(name) name##_F64
#endif

static void
NAME (take_rows) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *factors = (const T *) gt_grid_at (block, row, 0).data;
      WIDE value = ((WIDE *) states.values)[row];

      for (int64_t i = 0; i < n_columns; i++)
        value = OF_WIDE (times) (value, factors[i], (int64_t *) states.extras + row);
      ((WIDE *) states.values)[row] = value;
    }
}

static void
NAME (take_columns) (
    GtStates states, const GtGrid *block, int64_t n_rows, int64_t n_columns, int64_t n_seen)
{
  WIDE *values = states.values;

  for (int64_t row = 0; row < n_rows; row++)
    {
      const T *factors = (const T *) gt_grid_at (block, row, 0).data;

      for (int64_t i = 0; i < n_columns; i++)
        values[i] = OF_WIDE (times) (values[i], factors[i], (int64_t *) states.extras + i);
    }
}

static const GtReducer NAME (reducer) = { .result = KIND == GT_COMPLEX ? GT_C128 : GT_F64,
                                          .start = OF_WIDE (start),
                                          .take_rows = NAME (take_rows),
                                          .take_columns = NAME (take_columns),
                                          .merge = OF_WIDE (merge),
                                          .finish = OF_WIDE (finish) };

#undef WIDE
#undef OF_WIDE
