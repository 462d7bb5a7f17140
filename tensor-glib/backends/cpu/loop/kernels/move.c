/* Copies between any strides: packing, filling and transposing. They need to know only the size of
 * an element. The strides that are common in practice get loops of their own. */

#include "backends/cpu/kernels/conversions.h"
#include "backends/cpu/kernels/stream.h"
#include "backends/cpu/kernels/transpose.h"
#include "backends/cpu/loop/kernels/bytes.h"
#include "backends/cpu/loop/kernels/table.h"

/* Inlined with constant strides, this becomes vector loads and shuffles. */
GT_INLINE void
move_strided (char *restrict to,
              int64_t to_stride,
              const char *restrict from,
              int64_t from_stride,
              int64_t n,
              int64_t size)
{
  for (int64_t i = 0; i < n; i++)
    memcpy (to + i * to_stride, from + i * from_stride, size);
}

GT_INLINE void
move_one_by_one (char *restrict to,
                 int64_t to_stride,
                 const char *restrict from,
                 int64_t from_stride,
                 int64_t n,
                 int64_t size)
{
  int64_t i = 0;

  for (; i + 4 <= n; i += 4, to += 4 * to_stride, from += 4 * from_stride)
    move_strided (to, to_stride, from, from_stride, 4, size);
  move_strided (to, to_stride, from, from_stride, n - i, size);
}

GT_INLINE Chunk
repeat_element (const char *element, int64_t size)
{
  typedef uint64_t Words __attribute__ ((vector_size (CHUNK_SIZE)));
  typedef uint32_t HalfWords __attribute__ ((vector_size (CHUNK_SIZE)));
  uint64_t word = 0;
  uint32_t half_word = 0;

  if (size >= 8)
    {
      memcpy (&word, element, 8);
      return (Chunk) ((Words){ 0 } + word);
    }
  for (int64_t i = 0; i < 4; i += size)
    memcpy ((char *) &half_word + i, element, size < 4 ? size : 4);
  return (Chunk) ((HalfWords){ 0 } + half_word);
}

/* The last chunk overlaps the one before, so that a short run needs no scalar tail. */
GT_INLINE void
fill_run (char *restrict to, const char *restrict from, int64_t n, int64_t size)
{
  Chunk chunk;

  if (size > 8 || n * size < CHUNK_SIZE)
    {
      move_strided (to, size, from, 0, n, size);
      return;
    }
  chunk = repeat_element (from, size);
#if GT_VECTOR_SIZE > CHUNK_SIZE
  for (; n * size >= (int64_t) 2 * GT_VECTOR_SIZE; n -= GT_VECTOR_SIZE / size, to += GT_VECTOR_SIZE)
    *(GtWords *) to = (GtWords) _mm512_broadcast_i64x4 ((__m256i) chunk);
#endif
  for (int64_t i = 0; i < n * size - CHUNK_SIZE; i += CHUNK_SIZE)
    *(Chunk *) (to + i) = chunk;
  *(Chunk *) (to + n * size - CHUNK_SIZE) = chunk;
}

/* Fills packed rows with whole chunks, since the next row mends what runs over. Gives how many rows
 * it could do so without running over the last. */
GT_INLINE int64_t
fill_packed_rows (char *to, GtGrid from, int64_t n_rows, int64_t n_columns, int64_t size)
{
  const int64_t row_size = n_columns * size;
  int64_t row = 0;

  for (const char *end = to + n_rows * row_size; end - to >= row_size + CHUNK_SIZE;
       row++, to += row_size)
    {
      Chunk chunk = repeat_element (from.data + row * from.row_stride, size);

      if (row_size <= 16)
        memcpy (to, &chunk, 16);
      else
        for (int64_t i = 0; i < row_size; i += CHUNK_SIZE)
          *(Chunk *) (to + i) = chunk;
    }
  return row;
}

#if IS_AVX
/* The elements of @a at even places, and then those of @b at odd places. */
GT_INLINE GtWords
join_alternate (GtX86Integers a, GtX86Integers b, int64_t size)
{
  GtX86Integers packed;

  if (size == 1)
    packed = GT_X86 (packus_epi16) (a & GT_X86 (set1_epi16) (0xff), GT_X86 (srli_epi16) (b, 8));
  else if (size == 2)
    packed = GT_X86 (packus_epi32) (a & GT_X86 (set1_epi32) (0xffff), GT_X86 (srli_epi32) (b, 16));
  else if (size == 4)
    packed = (GtX86Integers) GT_X86 (shuffle_ps) ((GtFloats) a, (GtFloats) b, 0xd8);
  else
    packed = (GtX86Integers) GT_X86 (shuffle_ps) ((GtFloats) a, (GtFloats) b, 0xe4);
  return gt_order_packed (packed);
}
#endif

/* Packs every other element, and gives whether it could. It reads the gaps between them, but nothing
 * past the last: each second vector is read from one element earlier, so as to end with an element. */
GT_INLINE bool
move_every_other (char *to, const char *from, int64_t n, int64_t size)
{
#if IS_AVX
  const int64_t last = n * size - GT_VECTOR_SIZE;

  if (size > 8 || last < 0)
    return false;
  for (int64_t i = 0;; i = i + GT_VECTOR_SIZE < last ? i + GT_VECTOR_SIZE : last)
    {
      const char *pair = from + 2 * i;

      *(GtWords *) (to + i) =
          join_alternate ((GtX86Integers) * (const GtWords *) pair,
                          (GtX86Integers) * (const GtWords *) (pair + GT_VECTOR_SIZE - size), size);
      if (i == last)
        return true;
    }
#else
  return false;
#endif
}

/* For a channel of RGB pixels. Gives how many it moved, and reads nothing past the last of them. */
GT_INLINE int64_t
move_every_third_byte (char *to, const char *from, int64_t n)
{
  int64_t i = 0;

#if IS_AVX
  /* Sixteen bytes come from three loads, of which the last ends on the last byte. */
  static const int starts[3] = { 0, 16, 30 };
  static const int8_t picks[3][16] = {
    { 0, 3, 6, 9, 12, 15, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1 },
    { -1, -1, -1, -1, -1, -1, 2, 5, 8, 11, 14, -1, -1, -1, -1, -1 },
    { -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, -1, 3, 6, 9, 12, 15 },
  };

  for (; i + 32 <= n; i += 32)
    {
      __m256i packed = _mm256_setzero_si256 ();

      for (int part = 0; part < 3; part++)
        packed |= _mm256_shuffle_epi8 (
            load_squares (from + 3 * i + starts[part], 48),
            _mm256_broadcastsi128_si256 (_mm_loadu_si128 ((const void *) picks[part])));
      _mm256_storeu_si256 ((void *) (to + i), packed);
    }
#endif
  return i;
}

GT_INLINE void
pack_run (char *to, const char *from, int64_t stride, int64_t n, int64_t size)
{
  if (stride == size)
    copy_bytes (to, from, n * size);
  else if (stride == 0)
    fill_run (to, from, n, size);
  else if (stride == -size)
    move_strided (to, size, from, -size, n, size);
  else if (stride == 2 * size)
    {
      if (!move_every_other (to, from, n, size))
        move_strided (to, size, from, 2 * size, n, size);
    }
  else if (stride == 3 * size)
    {
      int64_t done = size == 1 ? move_every_third_byte (to, from, n) : 0;

      move_strided (to + done, size, from + 3 * done, 3 * size, n - done, size);
    }
  else if (stride == 4 * size)
    move_strided (to, size, from, 4 * size, n, size);
  else
    move_one_by_one (to, size, from, stride, n, size);
}

/* Makes packed rows of @n_planes elements, such as pixels, from as many packed planes. With a constant
 * @n_planes this becomes vector shuffles. */
GT_INLINE void
interleave (char *restrict to,
            const char *restrict from,
            int64_t plane_stride,
            int64_t n,
            int64_t n_planes,
            int64_t size)
{
  for (int64_t i = 0; i < n; i++)
#pragma GCC unroll 4
    for (int64_t plane = 0; plane < n_planes; plane++)
      memcpy (to + (i * n_planes + plane) * size, from + plane * plane_stride + i * size, size);
}

/* Packed rows of up to this many bytes are too short to choose a way for each. */
#define SHORT_ROW 256

static __attribute__ ((noinline)) void
copy_short_rows (GtGrid to, GtGrid from, int64_t n_rows, int64_t size)
{
#define COPY_ROWS(piece)                                                                           \
  for (int64_t row = 0; row < n_rows; row++)                                                       \
  copy_in_pieces (to.data + row * to.row_stride, from.data + row * from.row_stride, size, piece)
  /* The rows of a matrix product's panels are often one cache line. */
  if (size == GT_CACHE_LINE)
    for (int64_t row = 0; row < n_rows; row++)
      for (int64_t i = 0; i < GT_CACHE_LINE; i += CHUNK_SIZE)
        *(Chunk *) (to.data + row * to.row_stride + i) =
            *(const Chunk *) (from.data + row * from.row_stride + i);
  else
    WITH_BEST_PIECE (size, COPY_ROWS);
}

GT_INLINE void
move_rows (GtGrid to, GtGrid from, int64_t n_rows, int64_t n_columns, int64_t size)
{
  if (size <= 8 && from.column_stride == 0 && to.column_stride == size
      && to.row_stride == n_columns * size)
    {
      int64_t done = fill_packed_rows (to.data, from, n_rows, n_columns, size);

      to = gt_grid_at (&to, done, 0);
      from = gt_grid_at (&from, done, 0);
      n_rows -= done;
    }
  if (size <= 8 && n_columns >= 2 && n_columns <= 4 && from.row_stride == size
      && to.column_stride == size && to.row_stride == n_columns * size)
    {
      if (n_columns == 2)
        interleave (to.data, from.data, from.column_stride, n_rows, 2, size);
      else if (n_columns == 3)
        interleave (to.data, from.data, from.column_stride, n_rows, 3, size);
      else
        interleave (to.data, from.data, from.column_stride, n_rows, 4, size);
      return;
    }
  if (to.column_stride == size && from.column_stride == size && n_columns > 1
      && n_columns * size <= SHORT_ROW)
    {
      copy_short_rows (to, from, n_rows, n_columns * size);
      return;
    }
  /* A few long columns go faster than many short rows. */
  if (n_columns < 8 && n_rows > n_columns)
    {
      int64_t swapped = n_rows;

      to = (GtGrid){ to.data, to.column_stride, to.row_stride };
      from = (GtGrid){ from.data, from.column_stride, from.row_stride };
      n_rows = n_columns;
      n_columns = swapped;
    }
  for (int64_t row = 0; row < n_rows; row++)
    if (to.column_stride == size)
      pack_run (to.data + row * to.row_stride, from.data + row * from.row_stride,
                from.column_stride, n_columns, size);
    else
      move_one_by_one (to.data + row * to.row_stride, to.column_stride,
                       from.data + row * from.row_stride, from.column_stride, n_columns, size);
}

/* Short runs that are this many bytes apart are prefetched, so many runs ahead. */
#define FAR_APART 4096
#define RUNS_AHEAD 8

typedef void (*MoveRows) (GtGrid to, GtGrid from, int64_t n_rows, int64_t n_columns);

GT_INLINE void
move (MoveRows plainly,
      const GtGrid *to,
      const GtGrid *from,
      int64_t n_rows,
      int64_t n_columns,
      int64_t size)
{
#ifdef N_SQUARES
  const int64_t height = SQUARE_SIDE / size;
  const int64_t width = height * N_SQUARES;

  if (to->column_stride == size && from->row_stride == size && from->column_stride != 0
      && n_rows >= height && n_columns >= width)
    {
      const GtGrid target = *to;
      const GtGrid source = *from;
      const bool is_scattered = source.column_stride >= FAR_APART && n_rows * size <= FAR_APART / 4;
      const int64_t ahead = gt_round_up (RUNS_AHEAD, width);
      int64_t whole_rows = n_rows / height * height;
      int64_t whole_columns = n_columns / width * width;

      for (int64_t column = 0; column < whole_columns; column += width)
        for (int64_t row = 0; row < whole_rows; row += height)
          {
            const char *squares = source.data + row * size + column * source.column_stride;

            /* Runs that are far apart are too short for the hardware to see them coming. */
            if (is_scattered && row * size % GT_CACHE_LINE == 0 && column + ahead < whole_columns)
              for (int64_t i = 0; i < width; i++)
                __builtin_prefetch (squares + (ahead + i) * source.column_stride, 0, 2);
            transpose_squares (target.data + row * target.row_stride + column * size,
                               target.row_stride, squares, source.column_stride, size);
          }
      if (whole_columns < n_columns)
        plainly (gt_grid_at (to, 0, whole_columns), gt_grid_at (from, 0, whole_columns), whole_rows,
                 n_columns - whole_columns);
      if (whole_rows < n_rows)
        plainly (gt_grid_at (to, whole_rows, 0), gt_grid_at (from, whole_rows, 0),
                 n_rows - whole_rows, n_columns);
      return;
    }
#endif
  plainly (*to, *from, n_rows, n_columns);
}

#define DEFINE_MOVE(size)                                                                          \
  static void pack_##size (void *to, const void *from, int64_t stride, int64_t n)                  \
  {                                                                                                \
    pack_run (to, from, stride, n, size);                                                          \
  }                                                                                                \
  static void move_rows_##size (GtGrid to, GtGrid from, int64_t n_rows, int64_t n_columns)         \
  {                                                                                                \
    move_rows (to, from, n_rows, n_columns, size);                                                 \
  }                                                                                                \
  static void move_##size (const GtGrid *to, const GtGrid *from, int64_t n_rows,                   \
                           int64_t n_columns)                                                      \
  {                                                                                                \
    move (move_rows_##size, to, from, n_rows, n_columns, size);                                    \
  }
DEFINE_MOVE (1)
DEFINE_MOVE (2)
DEFINE_MOVE (4)
DEFINE_MOVE (8)
DEFINE_MOVE (16)

#ifdef __SSE2__
static void
stream (void *to, const void *from, int64_t size)
{
  for (int64_t offset = 0; offset < size; offset += GT_VECTOR_SIZE)
    {
      GtBits value;

      memcpy (&value, (const char *) from + offset, sizeof value);
      gt_stream_vector ((char *) to + offset, value);
    }
}

static void
stream_fence (void)
{
  _mm_sfence ();
}
#endif

GT_KERNEL_FILE (moves, GtLoopKernels)
{
  static const GtPack packs[] = {
    [1] = pack_1, [2] = pack_2, [4] = pack_4, [8] = pack_8, [16] = pack_16
  };
  static const GtMove moves[] = {
    [1] = move_1, [2] = move_2, [4] = move_4, [8] = move_8, [16] = move_16
  };

  for (GtType type = 0; type < GT_N_TYPES; type++)
    {
      kernels->pack[type] = packs[gt_type_size (type)];
      kernels->move[type] = moves[gt_type_size (type)];
    }
#ifdef __SSE2__
  kernels->stream = stream;
  kernels->stream_fence = stream_fence;
#endif
}
