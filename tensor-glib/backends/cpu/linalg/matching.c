/* The Hungarian method, which pairs rows with columns so that the product of their elements is
 * greatest. Its dual variables are the scales (Olschowka and Neumaier, 1996).
 *
 * An element's slack is how far its scaled exponent lies below 0. No slack is ever negative, and a
 * matched element has none. Each column in turn gets a row by the path of least total slack that
 * ends at a free row, and the scales then move so that this path has no slack.
 *
 * Many scales then qualify, and those that were found are at an extreme, where unmatched elements
 * tie with matched ones and would be taken as pivots. So they are moved to the middle. For that,
 * each column and its row are a node of a graph, and each other element that isn't zero is an edge
 * from its column's node to its row's, as long as its slack.
 *
 * The matrices that come here are mostly sparse, so each step visits only the elements that aren't
 * zero. */

#include "backends/cpu/linalg/matching.h"

#include "runtime/pool.h"

#include <string.h>

#define FREE (-1)
#define UNREACHED G_MAXINT32

/* The slack between components that keeps a pivot from being taken across them. It adds up along a
 * chain of components, so only the first few get it, or the solution would leave the type's range. */
#define MARGIN 3
#define MAX_DEPTH 10

#define PATTERN_WORDS 4

/* Where a row or a column isn't zero. Each bit stands for a run of elements, since with a bit for each
 * the room to work in would grow as the square of n. */
typedef struct
{
  guint64 words[PATTERN_WORDS];
} Pattern;

typedef struct
{
  gconstpointer matrix;
  gint32 n;
  GtReadExponents read;
  /* A bit of a pattern stands for 2 ^ run_shift elements. */
  gint run_shift;
  Pattern *row_patterns;
  Pattern *column_patterns;
  /* The scales, as exponents. */
  gint32 *rows;
  gint32 *columns;
  /* The elements that aren't zero in the row or column that was read last. */
  gint32 n_read;
  gint32 *indices;
  gint32 *exponents;
  gint32 *row_of_column;
  gint32 *column_of_row;
  /* The rows or nodes that Dijkstra's search has reached. The first n_settled have final distances. */
  gint32 *reached;
  gint32 n_reached;
  gint32 n_settled;
  /* For each row in a search: the least slack on the way to it, which between searches is UNREACHED,
   * and the column before it on that way. */
  gint32 *distances;
  gint32 *sources;
  /* For each node: the first node of its strongly connected component, or FREE. */
  gint32 *roots;
  /* The nodes, each after all that it leads to unless they lead back. */
  gint32 *order;
  /* For each root: how many components in a row, up to its own, had to be given slack. */
  gint32 *depths;
} Matching;

G_STATIC_ASSERT (GT_MATCHING_ROOM == 2 * sizeof (Pattern) + 10 * sizeof (gint32));

static void
mark (const Matching *self, Pattern *pattern, gint32 index)
{
  guint bit = (guint) index >> self->run_shift;

  pattern->words[bit / 64] |= (guint64) 1 << bit % 64;
}

static void
read_line (Matching *self, const Pattern *pattern, gsize first, gsize stride)
{
  gint32 count = 0;

  for (gint word = 0; word < PATTERN_WORDS; word++)
    for (guint64 bits = pattern->words[word]; bits != 0; bits &= bits - 1)
      {
        gint32 index = (64 * word + __builtin_ctzll (bits)) << self->run_shift;
        gint32 end = MIN (index + (1 << self->run_shift), self->n);

        while (index < end)
          self->indices[count++] = index++;
      }
  self->n_read = self->read (self->matrix, first, stride, count, self->indices, self->exponents);
}

static void
read_column (Matching *self, gint32 column)
{
  read_line (self, &self->column_patterns[column], (gsize) column * self->n, 1);
}

/* Notes a column's pattern, scales it so that its least slack is 0, and takes a free row that has that,
 * if any has. */
static gboolean
start_column (Matching *self, GtFindNonzeros find_nonzeros, gint32 column)
{
  gint32 count = find_nonzeros (self->matrix, self->n, column, self->indices);
  gint32 greatest = GT_NO_EXPONENT;
  gint32 best = FREE;

  if (count == 0)
    return FALSE;
  self->read (self->matrix, (gsize) column * self->n, 1, count, self->indices, self->exponents);
  for (gint32 i = 0; i < count; i++)
    {
      gint32 row = self->indices[i];
      gint32 exponent = self->exponents[i] + self->rows[row];

      mark (self, &self->column_patterns[column], row);
      mark (self, &self->row_patterns[row], column);
      if (exponent > greatest || (exponent == greatest && best == FREE))
        {
          greatest = exponent;
          best = self->column_of_row[row] == FREE ? row : FREE;
        }
    }
  self->columns[column] = -greatest;
  self->row_of_column[column] = best;
  if (best != FREE)
    self->column_of_row[best] = column;
  return TRUE;
}

/* Gives whether @distance is the least so far to @target. */
static gboolean
reach (Matching *self, gint32 *distances, gint32 target, gint32 distance)
{
  if (distance >= distances[target])
    return FALSE;
  if (distances[target] == UNREACHED)
    self->reached[self->n_reached++] = target;
  distances[target] = distance;
  return TRUE;
}

/* Settles the nearest of what is reached and not settled, and gives it; or FREE if none is nearer than
 * @limit. None can be nearer than the one before, so the first tie with that ends the search. */
static gint32
settle_nearest (Matching *self, const gint32 *distances, gint32 limit)
{
  gint32 *reached = self->reached;
  gint32 least = self->n_settled > 0 ? distances[reached[self->n_settled - 1]] : 0;
  gint32 best = FREE;
  gint32 nearest;

  for (gint32 i = self->n_reached; i-- > self->n_settled && limit > least;)
    if (distances[reached[i]] < limit)
      {
        limit = distances[reached[i]];
        best = i;
      }
  if (best == FREE)
    return FREE;
  nearest = reached[best];
  reached[best] = reached[self->n_settled];
  return reached[self->n_settled++] = nearest;
}

/* Dijkstra's search from the column @first for the nearest free row, or FREE if there is none. */
static gint32
find_free_row (Matching *self, gint32 first)
{
  gint32 column = first;
  gint32 distance = 0;
  gint32 limit = UNREACHED;
  gint32 end = FREE;

  self->n_reached = self->n_settled = 0;
  while (!gt_parallel_stops_at (first + self->n_settled))
    {
      gint32 nearest;

      read_column (self, column);
      for (gint32 i = 0; i < self->n_read; i++)
        {
          gint32 row = self->indices[i];
          gint32 total = distance - self->exponents[i] - self->rows[row] - self->columns[column];

          if (total >= limit || !reach (self, self->distances, row, total))
            continue;
          self->sources[row] = column;
          if (self->column_of_row[row] == FREE)
            {
              limit = total;
              end = row;
            }
        }
      nearest = settle_nearest (self, self->distances, limit);
      if (nearest == FREE)
        return end;
      column = self->column_of_row[nearest];
      distance = self->distances[nearest];
    }
  return FREE;
}

static gboolean
match_column (Matching *self, gint32 first)
{
  gint32 end = find_free_row (self, first);
  gint32 distance;

  if (end == FREE)
    return FALSE;
  distance = self->distances[end];
  self->columns[first] += distance;
  for (gint32 i = 0; i < self->n_reached; i++)
    {
      gint32 row = self->reached[i];

      if (i < self->n_settled)
        {
          self->rows[row] -= distance - self->distances[row];
          self->columns[self->column_of_row[row]] += distance - self->distances[row];
        }
      self->distances[row] = UNREACHED;
    }
  for (gint32 row = end; row != FREE;)
    {
      gint32 column = self->sources[row];
      gint32 displaced = self->row_of_column[column];

      self->column_of_row[row] = column;
      self->row_of_column[column] = row;
      row = displaced;
    }
  return TRUE;
}

/* Reads the edges into @node or out of it. The indices are then the nodes at their other ends, and the
 * exponents their slacks. */
static void
read_edges (Matching *self, gint32 node, gboolean is_inward)
{
  gint32 own_row = self->row_of_column[node];

  if (is_inward)
    read_line (self, &self->row_patterns[own_row], own_row, self->n);
  else
    read_column (self, node);
  for (gint32 i = 0; i < self->n_read; i++)
    {
      gint32 row = is_inward ? own_row : self->indices[i];
      gint32 column = is_inward ? self->indices[i] : node;

      self->exponents[i] = -self->exponents[i] - self->rows[row] - self->columns[column];
      self->indices[i] = is_inward ? column : self->column_of_row[row];
    }
}

/* A depth-first search, which is the first half of Kosaraju's way to find the components. */
static gboolean
order_nodes (Matching *self)
{
  gint32 *is_seen = memset (self->depths, 0, self->n * sizeof (gint32));
  gint32 *parents = self->sources;
  gint32 n_done = 0;

  for (gint32 start = 0; start < self->n; start++)
    for (gint32 node = is_seen[start] ? FREE : start, step = 0; node != FREE; step++)
      {
        gint32 next = FREE;

        if (gt_parallel_stops_at (start + step))
          return FALSE;
        is_seen[node] = TRUE;
        read_column (self, node);
        for (gint32 i = 0; i < self->n_read && next == FREE; i++)
          if (!is_seen[self->column_of_row[self->indices[i]]])
            next = self->column_of_row[self->indices[i]];
        if (next != FREE)
          parents[next] = node;
        else
          self->order[n_done++] = node;
        node = next != FREE ? next : node != start ? parents[node] : FREE;
      }
  return TRUE;
}

/* Dijkstra's search within the component of @root, whose nodes it leaves in `reached`. Going inward
 * finds out which those are. */
static gboolean
find_distances (Matching *self, gint32 root, gboolean is_inward, gint32 *distances)
{
  gint32 node;

  self->n_reached = self->n_settled = 0;
  reach (self, distances, root, 0);
  while ((node = settle_nearest (self, distances, UNREACHED)) != FREE)
    {
      if (gt_parallel_stops_at (root + self->n_settled))
        return FALSE;
      self->roots[node] = root;
      read_edges (self, node, is_inward);
      for (gint32 i = 0; i < self->n_read; i++)
        if (self->roots[self->indices[i]] == (is_inward ? FREE : root))
          reach (self, distances, self->indices[i], distances[node] + self->exponents[i]);
    }
  return TRUE;
}

/* Takes @amount from the slack of each edge into @node, and adds it to each edge out of it. */
static void
move_node (const Matching *self, gint32 node, gint32 amount)
{
  self->rows[self->row_of_column[node]] += amount;
  self->columns[node] -= amount;
}

/* The edges into the component of @root are all from earlier ones, whose scales are final. This gives
 * them any slack that they lack. */
static gboolean
separate_component (Matching *self, gint32 root)
{
  gint32 least = MARGIN;
  gint32 depth = 0;

  for (gint32 k = 0; k < self->n_reached && root != self->order[self->n - 1]; k++)
    {
      if (gt_parallel_stops_at (k))
        return FALSE;
      read_edges (self, self->reached[k], TRUE);
      for (gint32 i = 0; i < self->n_read; i++)
        if (self->roots[self->indices[i]] != root && self->exponents[i] < least)
          {
            least = self->exponents[i];
            depth = self->depths[self->roots[self->indices[i]]] + 1;
          }
    }
  self->depths[root] = depth;
  for (gint32 k = 0; k < self->n_reached; k++)
    move_node (self, self->reached[k], depth <= MAX_DEPTH ? least - MARGIN : MIN (least, 0));
  return TRUE;
}

/* Makes each node as far from its root as that is from it, which undoes whatever scales it came with.
 * A node is in one component only, so its distances need no resetting. */
static gboolean
centre_scales (Matching *self)
{
  gint32 *inward = self->sources;
  gint32 *outward = self->distances;

  if (!order_nodes (self))
    return FALSE;
  for (gint32 node = 0; node < self->n; node++)
    {
      self->roots[node] = FREE;
      inward[node] = UNREACHED;
    }
  for (gint32 i = self->n; i-- > 0;)
    {
      gint32 root = self->order[i];

      if (self->roots[root] != FREE)
        continue;
      if (!find_distances (self, root, TRUE, inward)
          || (self->n_reached > 1 && !find_distances (self, root, FALSE, outward)))
        return FALSE;
      /* The root comes first, and stays where it is. */
      for (gint32 k = 1; k < self->n_reached; k++)
        move_node (self, self->reached[k],
                   (outward[self->reached[k]] - inward[self->reached[k]]) >> 1);
      if (!separate_component (self, root))
        return FALSE;
    }
  return TRUE;
}

gboolean
gt_match_exponents (gconstpointer matrix,
                    gsize n,
                    GtFindNonzeros find_nonzeros,
                    GtReadExponents read,
                    gint32 *rows,
                    gint32 *columns,
                    gpointer room)
{
  Pattern *patterns = memset (room, 0, 2 * n * sizeof (Pattern));
  gint32 *work = (gint32 *) (patterns + 2 * n);
  Matching self = { .matrix = matrix,
                    .n = (gint32) n,
                    .read = read,
                    .row_patterns = patterns,
                    .column_patterns = patterns + n,
                    .indices = work,
                    .exponents = work + n,
                    .row_of_column = work + 2 * n,
                    .column_of_row = work + 3 * n,
                    .reached = work + 4 * n,
                    .distances = work + 5 * n,
                    .sources = work + 6 * n,
                    .roots = work + 7 * n,
                    .order = work + 8 * n,
                    .depths = work + 9 * n };

  self.rows = rows;
  self.columns = columns;
  while ((self.n - 1) >> self.run_shift >= 64 * PATTERN_WORDS)
    self.run_shift++;
  for (gint32 row = 0; row < self.n; row++)
    {
      self.column_of_row[row] = FREE;
      self.distances[row] = UNREACHED;
    }
  for (gint32 column = 0; column < self.n; column++)
    if (!start_column (&self, find_nonzeros, column) || gt_parallel_stops_at (column))
      return FALSE;
  for (gint32 column = 0; column < self.n; column++)
    if (self.row_of_column[column] == FREE && !match_column (&self, column))
      return FALSE;
  return centre_scales (&self);
}
