/* Factorizations of small matrices, one in each lane, for one type. Every lane takes the same steps, and
 * a step that a matrix doesn't need leaves it as it is, so no result depends on its neighbours.
 *
 * QR uses LAPACK's reflections. Eigenvalues and singular values come from Jacobi's rotations, which
 * need no branch that depends on the elements. */

#if BITS == 32
#define EPSILON 0x1p-23F
/* The greatest magnitude in a column must be 0 or between these, so that its square is in range. */
#define LEAST_SCALE 0x1p-30F
#define GREATEST_SCALE 0x1p40F
/* Beside any such column this is negligible, and its square is still normal. */
#define NEGLIGIBLE 0x1p-60F
#define SMALL_PIVOT 0x1p-11F
#else
#define EPSILON 0x1p-52
#define LEAST_SCALE 0x1p-400
#define GREATEST_SCALE 0x1p400
#define NEGLIGIBLE 0x1p-500
#define SMALL_PIVOT 0x1p-25
#endif

#ifndef MAX_SWEEPS
#define MAX_SWEEPS 40
#define MULADD NAME (VECTOR_MULADD)
#define ZEROS ((VECTOR){ 0 })
#define ONES SPLAT ((T) 1)
#endif

/* The rows or the columns of a matrix, which may be absent and then has a length of 0. */
typedef struct
{
  VECTOR *data;
  int64_t step;
  int64_t stride;
  int64_t length;
} NAME (Lines);
#define LINES NAME (Lines)

/* Turns x and y into c x - s y and s x + c y. With the tangent of half the angle in place of c, a small
 * rotation adds only a small correction, and so rounds less. */
typedef struct
{
  VECTOR sine;
  VECTOR half_tangent;
} NAME (Rotation);
#define ROTATION NAME (Rotation)

/* The lanes with a column that is too large, too small or not finite. */
static MASK
NAME (find_awkward) (const GtColumns *a)
{
  const VECTOR *element = a->data;
  MASK awkward = { 0 };

  for (int64_t j = 0; j < a->n_columns; j++)
    {
      MASK is_large = { 0 };
      MASK is_zero = ~is_large;

      for (int64_t i = 0; i < a->n_rows; i++, element++)
        {
          awkward |= ~(MAGNITUDE (*element) < GREATEST_SCALE);
          is_large |= MAGNITUDE (*element) > LEAST_SCALE;
          is_zero &= *element == 0;
        }
      awkward |= ~(is_large | is_zero);
    }
  return awkward;
}

static uint32_t
NAME (cholesky_in_lanes) (const GtColumns *operands)
{
  const int64_t n = operands->n_rows;
  VECTOR *a = operands->data;
  MASK is_fine = ~(MASK){ 0 };

  for (int64_t j = 0; j < n; j++)
    {
      VECTOR *column = a + j * n;
      VECTOR diagonal = column[j];

      for (int64_t k = 0; k < j; k++)
        {
          VECTOR factor = -a[j + k * n];

          for (int64_t i = j; i < n; i++)
            column[i] = MULADD (a[i + k * n], factor, column[i]);
        }
      /* A NaN or an infinity anywhere reaches some pivot, and fails this too. */
      is_fine &= (column[j] > diagonal * SMALL_PIVOT) & (column[j] > NEGLIGIBLE);
      column[j] = NAME (square_root) (column[j]);
      for (int64_t i = j + 1; i < n; i++)
        column[i] /= column[j];
      for (int64_t i = 0; i < j; i++)
        column[i] = ZEROS;
    }
  return NAME (list_lanes) (~is_fine);
}

/* Applies reflection @j, whose vector is a 1 and then what lies below the diagonal of @a, to the columns
 * of @x from @first on. */
__attribute__ ((noinline)) static void
NAME (reflect_in_lanes) (
    const GtColumns *a, int64_t j, const VECTOR *scale, const GtColumns *x, int64_t first)
{
  const int64_t m = a->n_rows;
  const VECTOR *v = (const VECTOR *) a->data + j * m;

  for (int64_t k = first; k < x->n_columns; k++)
    {
      VECTOR *column = (VECTOR *) x->data + k * m;
      VECTOR weight = column[j];

      for (int64_t i = j + 1; i < m; i++)
        weight = MULADD (v[i], column[i], weight);
      weight *= -*scale;
      column[j] += weight;
      for (int64_t i = j + 1; i < m; i++)
        column[i] = MULADD (v[i], weight, column[i]);
    }
}

static void
NAME (set_identity) (const GtColumns *matrix)
{
  VECTOR *element = matrix->data;

  for (int64_t j = 0; j < matrix->n_columns; j++)
    for (int64_t i = 0; i < matrix->n_rows; i++)
      *element++ = i == j ? ONES : ZEROS;
}

/* Leaves R in the upper triangle of @a. @q may have no columns. */
static void
NAME (triangularize) (const GtColumns *a, const GtColumns *q)
{
  const int64_t m = a->n_rows;
  const int64_t n_steps = m < a->n_columns ? m : a->n_columns;
  VECTOR scales[GT_MAX_LANE_SIDE];

  for (int64_t j = 0; j < n_steps; j++)
    {
      VECTOR *column = (VECTOR *) a->data + j * m;
      VECTOR first = column[j];
      VECTOR squares = ZEROS;
      VECTOR last, factor;
      MASK reflects;

      for (int64_t i = j + 1; i < m; i++)
        squares = MULADD (column[i], column[i], squares);
      reflects = squares > NEGLIGIBLE * NEGLIGIBLE;
      last = -NAME (times_sign) (NAME (square_root) (MULADD (first, first, squares)), first);
      scales[j] = NAME (choose) (reflects, (last - first) / last, ZEROS);
      factor = NAME (choose) (reflects, 1 / (first - last), ZEROS);
      column[j] = NAME (choose) (reflects, last, first);
      for (int64_t i = j + 1; i < m; i++)
        column[i] *= factor;
      NAME (reflect_in_lanes) (a, j, &scales[j], a, j + 1);
    }
  NAME (set_identity) (q);
  for (int64_t j = n_steps - 1; j >= 0; j--)
    NAME (reflect_in_lanes) (a, j, &scales[j], q, j);
}

static uint32_t
NAME (qr_in_lanes) (const GtColumns *operands)
{
  MASK awkward = NAME (find_awkward) (operands);

  NAME (triangularize) (&operands[0], &operands[1]);
  return NAME (list_lanes) (awkward);
}

GT_INLINE
LINES
NAME (columns_of) (const GtColumns *matrix)
{
  return (LINES){ matrix->data, matrix->n_rows, 1, matrix->n_rows };
}

GT_INLINE
ROTATION
NAME (make_rotation) (VECTOR cosine, VECTOR sine)
{
  return (ROTATION){ sine, sine / (1 + cosine) };
}

GT_INLINE void
NAME (rotate) (LINES lines, int64_t p, int64_t q, ROTATION by)
{
  for (int64_t i = 0; i < lines.length; i++)
    {
      VECTOR *x = lines.data + p * lines.step + i * lines.stride;
      VECTOR *y = lines.data + q * lines.step + i * lines.stride;
      VECTOR old = *x;

      *x = MULADD (-by.sine, MULADD (by.half_tangent, old, *y), old);
      *y = MULADD (by.sine, MULADD (-by.half_tangent, *y, old), *y);
    }
}

/* The lanes in which an element of the magnitude @off still matters beside two of the diagonal. */
GT_INLINE MASK
NAME (matters) (VECTOR off, VECTOR first, VECTOR second)
{
  return (off > NEGLIGIBLE)
         & ((off > MAGNITUDE (first) * (EPSILON / 2)) | (off > MAGNITUDE (second) * (EPSILON / 2)));
}

/* The tangent of the smaller rotation that makes a symmetric 2 x 2 matrix diagonal, or 0 unless
 * @is_wanted. */
GT_INLINE VECTOR
NAME (find_tangent) (VECTOR first, VECTOR off, VECTOR second, MASK is_wanted)
{
  VECTOR ratio = (second - first) / (off + off);
  VECTOR tangent = 1 / (MAGNITUDE (ratio) + NAME (square_root) (MULADD (ratio, ratio, ONES)));

  return NAME (choose) (is_wanted & (off != 0), NAME (times_sign) (tangent, ratio), ZEROS);
}

/* Gives the lanes that needed the rotation. */
GT_INLINE MASK
NAME (rotate_symmetric) (LINES a, LINES vectors, int64_t p, int64_t q)
{
  VECTOR *first = a.data + p * a.step;
  VECTOR *second = a.data + q * a.step;
  const VECTOR block[] = { first[p], first[q], second[q] };
  MASK is_wanted = NAME (matters) (MAGNITUDE (block[1]), block[0], block[2]);
  VECTOR tangent, cosine;
  ROTATION rotation;

  if (!NAME (any_lane) (is_wanted))
    return is_wanted;
  tangent = NAME (find_tangent) (block[0], block[1], block[2], is_wanted);
  cosine = 1 / NAME (square_root) (MULADD (tangent, tangent, ONES));
  rotation = NAME (make_rotation) (cosine, tangent * cosine);
  NAME (rotate) (a, p, q, rotation);
  first[p] = MULADD (-tangent, block[1], block[0]);
  second[q] = MULADD (tangent, block[1], block[2]);
  first[q] = second[p] = NAME (choose) (is_wanted, ZEROS, block[1]);
  for (int64_t i = 0; i < a.length; i++)
    {
      a.data[p + i * a.step] = first[i];
      a.data[q + i * a.step] = second[i];
    }
  NAME (rotate) (vectors, p, q, rotation);
  return is_wanted;
}

/* A first rotation of the two rows makes their 2 x 2 block symmetric. */
GT_INLINE MASK
NAME (rotate_general) (LINES a, LINES left, LINES right, int64_t p, int64_t q)
{
  VECTOR *first = a.data + p * a.step;
  VECTOR *second = a.data + q * a.step;
  MASK is_wanted = NAME (matters) (NAME (greater) (MAGNITUDE (first[q]), MAGNITUDE (second[p])),
                                   first[p], second[q]);
  VECTOR trace = first[p] + second[q];
  VECTOR skew = first[q] - second[p];
  MASK is_skew = is_wanted & (MAGNITUDE (skew) > NEGLIGIBLE);
  VECTOR length, c, s, tangent, cosine, sine;
  ROTATION of_rows, of_columns;

  if (!NAME (any_lane) (is_wanted))
    return is_wanted;
  length = NAME (times_sign) (NAME (square_root) (MULADD (trace, trace, skew * skew)), trace);
  c = NAME (choose) (is_skew, trace / length, ONES);
  s = NAME (choose) (is_skew, skew / length, ZEROS);
  tangent =
      NAME (find_tangent) (MULADD (c, first[p], s * first[q]), MULADD (c, second[p], s * second[q]),
                           MULADD (c, second[q], -s * second[p]), is_wanted);
  cosine = 1 / NAME (square_root) (MULADD (tangent, tangent, ONES));
  sine = tangent * cosine;
  of_columns = NAME (make_rotation) (cosine, sine);
  of_rows = NAME (make_rotation) (MULADD (c, cosine, s * sine), MULADD (c, sine, -s * cosine));
  NAME (rotate) (a, p, q, of_columns);
  NAME (rotate) ((LINES){ a.data, 1, a.step, a.length }, p, q, of_rows);
  first[q] = NAME (choose) (is_wanted, ZEROS, first[q]);
  second[p] = NAME (choose) (is_wanted, ZEROS, second[p]);
  NAME (rotate) (left, p, q, of_rows);
  NAME (rotate) (right, p, q, of_columns);
  return is_wanted;
}

/* Sweeps over all pairs until the matrix is diagonal. Gives the lanes in which it never was. Successive
 * pairs mostly share no line, so the processor can overlap their divisions and roots. */
GT_INLINE MASK
NAME (diagonalize) (LINES a, LINES left, LINES right, const bool is_symmetric)
{
  MASK has_changed = ~(MASK){ 0 };

  for (int sweep = 0; sweep < MAX_SWEEPS && NAME (any_lane) (has_changed); sweep++)
    {
      has_changed = (MASK){ 0 };
      for (int64_t sum = 1; sum <= 2 * a.length - 3; sum++)
        for (int64_t p = sum < a.length ? 0 : sum - a.length + 1; 2 * p < sum; p++)
          has_changed |= is_symmetric ? NAME (rotate_symmetric) (a, left, p, sum - p)
                                      : NAME (rotate_general) (a, left, right, p, sum - p);
    }
  return has_changed;
}

/* Sorts the first of three sets of lines, which has the values, and moves the others to match. */
static void
NAME (sort_in_lanes) (const LINES *lines, int64_t n, bool descends)
{
  const VECTOR *values = lines->data;

  for (int64_t p = 0; p < n; p++)
    for (int64_t q = p + 1; q < n; q++)
      {
        MASK swaps = descends ? values[p] < values[q] : values[p] > values[q];

        for (const LINES *set = lines; set < lines + 3; set++)
          for (int64_t i = 0; i < set->length; i++)
            {
              VECTOR *x = set->data + p * set->step + i * set->stride;
              VECTOR *y = set->data + q * set->step + i * set->stride;
              VECTOR old = *x;

              *x = NAME (choose) (swaps, *y, old);
              *y = NAME (choose) (swaps, old, *y);
            }
      }
}

static uint32_t
NAME (eigh_in_lanes) (const GtColumns *operands)
{
  const int64_t n = operands->n_rows;
  const LINES lines[3] = { { operands[1].data, 1, 0, 1 }, NAME (columns_of) (&operands[2]) };
  VECTOR *a = operands->data;
  MASK awkward = NAME (find_awkward) (operands);

  for (int64_t j = 0; j < n; j++)
    for (int64_t i = 0; i < j; i++)
      a[i + j * n] = a[j + i * n];
  awkward |= NAME (find_awkward) (operands);
  NAME (set_identity) (&operands[2]);
  awkward |= NAME (diagonalize) (NAME (columns_of) (operands), lines[1], lines[2], true);
  for (int64_t j = 0; j < n; j++)
    lines->data[j] = a[j + j * n];
  NAME (sort_in_lanes) (lines, n, false);
  return NAME (list_lanes) (awkward);
}

/* The matrix has no more columns than rows. After QR, the rotations work on the square R. */
static uint32_t
NAME (svd_in_lanes) (const GtColumns *operands)
{
  const int64_t m = operands->n_rows;
  const int64_t n = operands->n_columns;
  const LINES lines[3] = { { operands[1].data, 1, 0, 1 },
                           NAME (columns_of) (&operands[2]),
                           { operands[3].data, 1, n, operands[3].n_columns } };
  VECTOR *a = operands->data;
  MASK awkward = NAME (find_awkward) (operands);

  NAME (triangularize) (operands, &operands[2]);
  for (int64_t j = 0; j < n; j++)
    for (int64_t i = j + 1; i < n; i++)
      a[i + j * m] = ZEROS;
  NAME (set_identity) (&operands[3]);
  awkward |= NAME (diagonalize) ((LINES){ a, m, 1, n }, lines[1], lines[2], false);
  for (int64_t j = 0; j < n; j++)
    {
      lines->data[j] = MAGNITUDE (a[j + j * m]);
      for (int64_t i = 0; i < lines[2].length; i++)
        lines[2].data[j + i * n] = NAME (times_sign) (lines[2].data[j + i * n], a[j + j * m]);
    }
  NAME (sort_in_lanes) (lines, n, true);
  return NAME (list_lanes) (awkward);
}

#undef EPSILON
#undef LEAST_SCALE
#undef GREATEST_SCALE
#undef NEGLIGIBLE
#undef SMALL_PIVOT
