/* Reads a column of a small constant table, at another row in each lane.
 *
 * With AVX-512, a column fits one or two registers, and one permutation reads it. Otherwise each
 * lane loads 16 bytes of its row, and those are transposed. The compiler shares that work among
 * neighbouring columns. Gather instructions would be slower on most processors. */

typedef struct
{
  const T *elements;
  /* A power of two, up to 32 in f32 and 16 in f64. */
  int n_rows;
  int n_columns;
  /* The low bits of each lane are the number of its row. */
  Bits indices;
} Rows;

#define ROWS(table, indices)                                                                       \
  ((Rows){ (const T *) (table), LENGTH (table), LENGTH ((table)[0]), (Bits) (indices) })

/* The column as a constant vector, from the row @first on. */
GT_INLINE Vector
column_from (Rows rows, int column, int first)
{
#define CELL(lane) rows.elements[(first + (lane)) % rows.n_rows * rows.n_columns + column]
#define FOUR_CELLS(lane) CELL (lane), CELL ((lane) + 1), CELL ((lane) + 2), CELL ((lane) + 3)
#if IS_AVX512 && BITS == 32
  return (Vector){ FOUR_CELLS (0), FOUR_CELLS (4), FOUR_CELLS (8), FOUR_CELLS (12) };
#elif GT_VECTOR_SIZE * 8 / BITS == 8
  return (Vector){ FOUR_CELLS (0), FOUR_CELLS (4) };
#else
  return SPLAT (CELL (0));
#endif
}

#if IS_AVX512

GT_INLINE Vector
look_up (Rows rows, int column)
{
  if (rows.n_rows <= WIDTH)
    return X86 (permutexvar) ((__m512i) rows.indices, column_from (rows, column, 0));
  return X86 (permutex2var) (column_from (rows, column, 0), (__m512i) rows.indices,
                             column_from (rows, column, WIDTH));
}

#else

#define CHUNK_LENGTH (128 / BITS)
typedef T Chunk __attribute__ ((vector_size (16), may_alias));

GT_INLINE Chunk
load_chunk (Rows rows, int column, int lane)
{
  Bits offsets = (rows.indices & (Word) (rows.n_rows - 1));

  return *(const Chunk *) (rows.elements + (size_t) offsets[lane] * rows.n_columns
                           + (column - column % CHUNK_LENGTH));
}

/* The chunk that has the @column for a @lane. With AVX2, then that for the same lane of the vector's
 * upper half. */
GT_INLINE Vector
load_chunks (Rows rows, int column, int lane)
{
#if IS_AVX2
  return EITHER (_mm256_set_m128, _mm256_set_m128d) (load_chunk (rows, column, lane + CHUNK_LENGTH),
                                                     load_chunk (rows, column, lane));
#else
  return load_chunk (rows, column, lane);
#endif
}

/* Takes the lower or upper half of each chunk, alternately from @a and @b. */
GT_INLINE Vector
interleave (Vector a, Vector b, bool is_upper)
{
#if IS_AVX2
  return is_upper ? X86 (unpackhi) (a, b) : X86 (unpacklo) (a, b);
#elif BITS == 32
  return is_upper ? __builtin_shufflevector (a, b, 2, 6, 3, 7)
                  : __builtin_shufflevector (a, b, 0, 4, 1, 5);
#else
  return is_upper ? __builtin_shufflevector (a, b, 1, 3) : __builtin_shufflevector (a, b, 0, 2);
#endif
}

GT_INLINE Vector
look_up (Rows rows, int column)
{
#if BITS == 32
#if IS_AVX2
  if (rows.n_rows == WIDTH)
    return _mm256_permutevar8x32_ps (column_from (rows, column, 0), (__m256i) rows.indices);
#endif
  return interleave (
      interleave (load_chunks (rows, column, 0), load_chunks (rows, column, 2), column & 2),
      interleave (load_chunks (rows, column, 1), load_chunks (rows, column, 3), column & 2),
      column & 1);
#else
  return interleave (load_chunks (rows, column, 0), load_chunks (rows, column, 1), column & 1);
#endif
}

#endif

/* The polynomial whose @n coefficients are in each lane's row, from the column @first on. */
GT_INLINE Vector
piecewise_polynomial (Vector x, Rows rows, int first, int n)
{
  Vector sum = look_up (rows, first + n - 1);

  UNROLL_LANES
  for (int i = n - 2; i >= 0; i--)
    sum = MULADD (sum, x, look_up (rows, first + i));
  return sum;
}
