/* Copies between the channels of an array and a block (blocked.h), for one type. */

#ifndef IN_ORDER
#define IN_ORDER in_order
/* So many planes are read at once that the processor's own prefetcher loses track of them. */
#define PLANE_PREFETCH_DISTANCE 256
static const int32_t in_order[16] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
#endif

/* Takes WIDTH pixels from @first on, or if the square is not @whole, as many as are left. */
GT_INLINE void
NAME (transfer_square) (
    VECTOR *block, const GtPlanes *planes, int64_t first, const bool whole, const bool is_inwards)
{
  const int64_t n_pixels =
      whole || planes->n_pixels - first > WIDTH ? WIDTH : planes->n_pixels - first;
  const int64_t stride = planes->grid.row_stride;
  const int32_t *places = planes->places != NULL ? planes->places + first : IN_ORDER;
  char *run = planes->grid.data + first * (int64_t) sizeof (T);
  VECTOR square[WIDTH];

  block += planes->places != NULL ? 0 : first;
  FOR_LANES (i, WIDTH)
    if (is_inwards)
      {
        square[i] = whole ? (VECTOR) AT (run, 0) : NAME (load_first) ((T *) run, n_pixels);
        __builtin_prefetch (gt_offset_address (run, PLANE_PREFETCH_DISTANCE));
        if (whole ? i + 1 < WIDTH : i + 1 < planes->n_channels)
          run += stride;
        SETTLE_SCALAR (run);
      }
    else
      square[i] = block[places[i < n_pixels ? i : 0]];
  NAME (transpose) (square);
  FOR_LANES (i, WIDTH)
    if (is_inwards && i < n_pixels)
      block[places[i]] = square[i];
    else if (!is_inwards && (whole || i < planes->n_channels))
      {
        if (whole)
          AT (run, 0) = square[i];
        else
          NAME (store_first) ((T *) run, square[i], n_pixels);
        run = gt_offset_address (run, stride);
        SETTLE_SCALAR (run);
      }
}

GT_INLINE void
NAME (transfer) (VECTOR *block, const GtPlanes planes, const bool is_inwards)
{
  const int64_t size = sizeof (T);
  int64_t i = 0;

  if (planes.grid.row_stride == size)
    for (; i < planes.n_pixels; i++)
      {
        VECTOR *vector = &block[planes.places != NULL ? planes.places[i] : i];
        T *pixel = (T *) gt_grid_at (&planes.grid, 0, i).data;

        if (is_inwards)
          *vector = NAME (load_first) (pixel, planes.n_channels);
        else
          NAME (store_first) (pixel, *vector, planes.n_channels);
      }
  else if (planes.grid.column_stride == size)
    {
      for (; i + WIDTH <= planes.n_pixels && planes.n_channels == WIDTH; i += WIDTH)
        NAME (transfer_square) (block, &planes, i, true, is_inwards);
      for (; i < planes.n_pixels; i += WIDTH)
        NAME (transfer_square) (block, &planes, i, false, is_inwards);
    }
  else
    for (; i < planes.n_pixels; i++)
      {
        T *lanes = (T *) &block[planes.places != NULL ? planes.places[i] : i];

        if (is_inwards)
          AT (lanes, 0) = (VECTOR){ 0 };
        for (int64_t channel = 0; channel < planes.n_channels; channel++)
          {
            T *element = (T *) gt_grid_at (&planes.grid, channel, i).data;

            SETTLE_SCALAR (element);
            *(is_inwards ? &lanes[channel] : element) = is_inwards ? *element : lanes[channel];
          }
      }
}

static void
NAME (interleave) (char *block, const GtPlanes *planes)
{
  NAME (transfer) ((VECTOR *) block, *planes, true);
}

static void
NAME (separate) (char *block, const GtPlanes *planes)
{
  NAME (transfer) ((VECTOR *) block, *planes, false);
}

static void
NAME (fill) (char *block, int64_t pitch, int64_t n_rows, int64_t n_columns, double value)
{
  for (int64_t column = 0; column < n_columns; column++)
    for (int64_t row = 0; row < n_rows; row++)
      ((VECTOR *) block)[row * pitch + column] = SPLAT ((T) value);
}
