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
 * from its column's node to its row's, as long as its slack. */

#include "backends/cpu/matching.h"

#include "backends/cpu/pool.h"

#include <string.h>

#define FREE (-1)
#define UNREACHED G_MAXINT32

/* The slack between components that keeps a pivot from being taken across them. It adds up along a
 * chain of components, so only the first few get it, or the solution would leave the type's range. */
#define MARGIN 3
#define MAX_DEPTH 10

typedef struct
{
  gconstpointer matrix;
  gint32 n;
  GtReadExponents read;
  gint32 *rows;
  gint32 *columns;
  /* Those of the column that was read last. */
  gint32 *exponents;
  gint32 *row_of_column;
  gint32 *column_of_row;
  /* For each row in a search: the least slack on the way to it, the column before it on that way,
   * and whether those two are final. */
  gint32 *distances;
  gint32 *sources;
  gint32 *is_settled;
  /* For each node: the first node of its strongly connected component, or FREE. */
  gint32 *roots;
  /* The nodes, each after all that it leads to unless they lead back. */
  gint32 *order;
  /* For each root: how many components in a row, up to its own, had to be given slack. */
  gint32 *depths;
} Matching;

static void
read_column (const Matching *self, gint32 column)
{
  self->read (self->matrix, (gsize) column * self->n, 1, self->n, self->exponents);
}

/* Scales a column so that its least slack is 0, and takes a free row that has that, if any has. */
static gboolean
start_column (const Matching *self, gint32 column)
{
  gint32 greatest = GT_NO_EXPONENT;
  gint32 best = FREE;

  read_column (self, column);
  for (gint32 row = 0; row < self->n; row++)
    if (self->exponents[row] != GT_NO_EXPONENT)
      {
        gint32 exponent = self->exponents[row] + self->rows[row];

        if (exponent > greatest || (exponent == greatest && best == FREE))
          {
            greatest = exponent;
            best = self->column_of_row[row] == FREE ? row : FREE;
          }
      }
  if (greatest == GT_NO_EXPONENT)
    return FALSE;
  self->columns[column] = -greatest;
  self->row_of_column[column] = best;
  if (best != FREE)
    self->column_of_row[best] = column;
  return TRUE;
}

/* A step of Dijkstra's search, from a @column at @distance. Gives the nearest row that isn't
 * settled, by choice a free one; or FREE if none can be reached. */
static gint32
reach_from (const Matching *self, gint32 column, gint32 distance)
{
  gint32 least = UNREACHED;
  gint32 nearest = FREE;

  read_column (self, column);
  distance -= self->columns[column];
  for (gint32 row = 0; row < self->n; row++)
    {
      gint32 exponent = self->exponents[row];

      if (self->is_settled[row])
        continue;
      if (exponent != GT_NO_EXPONENT
          && distance - exponent - self->rows[row] < self->distances[row])
        {
          self->distances[row] = distance - exponent - self->rows[row];
          self->sources[row] = column;
        }
      if (self->distances[row] < least
          || (self->distances[row] == least && least != UNREACHED
              && self->column_of_row[row] == FREE))
        {
          least = self->distances[row];
          nearest = row;
        }
    }
  return nearest;
}

static gboolean
match_column (const Matching *self, gint32 first)
{
  gint32 distance = 0;
  gint32 end = FREE;

  for (gint32 row = 0; row < self->n; row++)
    {
      self->distances[row] = UNREACHED;
      self->is_settled[row] = FALSE;
    }
  for (gint32 column = first, step = 0; column != FREE; column = self->column_of_row[end], step++)
    {
      end = reach_from (self, column, distance);
      if (end == FREE || gt_parallel_stops_at (first + step))
        return FALSE;
      distance = self->distances[end];
      self->is_settled[end] = self->column_of_row[end] != FREE;
    }

  self->columns[first] += distance;
  for (gint32 row = 0; row < self->n; row++)
    if (self->is_settled[row])
      {
        self->rows[row] -= distance - self->distances[row];
        self->columns[self->column_of_row[row]] += distance - self->distances[row];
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

/* A depth-first search, which is the first half of Kosaraju's way to find the components. */
static gboolean
order_nodes (const Matching *self)
{
  gint32 *is_seen = memset (self->is_settled, 0, self->n * sizeof (gint32));
  gint32 *parents = self->sources;
  gint32 n_done = 0;

  for (gint32 start = 0; start < self->n; start++)
    for (gint32 node = is_seen[start] ? FREE : start, step = 0; node != FREE; step++)
      {
        gint32 next = 0;

        if (gt_parallel_stops_at (start + step))
          return FALSE;
        is_seen[node] = TRUE;
        read_column (self, node);
        while (next < self->n
               && (is_seen[next] || self->exponents[self->row_of_column[next]] == GT_NO_EXPONENT))
          next++;
        if (next < self->n)
          parents[next] = node;
        else
          self->order[n_done++] = node;
        node = next < self->n ? next : node != start ? parents[node] : FREE;
      }
  return TRUE;
}

static void
read_edges (const Matching *self, gint32 node, gboolean is_inward)
{
  if (is_inward)
    self->read (self->matrix, self->row_of_column[node], self->n, self->n, self->exponents);
  else
    read_column (self, node);
}

/* Of one of the edges that were read last, or UNREACHED if there is no such edge. */
static gint32
find_slack (const Matching *self, gint32 node, gint32 other, gboolean is_inward)
{
  gint32 row = self->row_of_column[is_inward ? node : other];
  gint32 column = is_inward ? other : node;
  gint32 exponent = self->exponents[is_inward ? column : row];

  return exponent != GT_NO_EXPONENT ? -exponent - self->rows[row] - self->columns[column]
                                    : UNREACHED;
}

/* Dijkstra's search within the component of @root. Going inward finds out which nodes are in it. */
static gboolean
find_distances (const Matching *self, gint32 root, gboolean is_inward, gint32 *distances)
{
  for (gint32 node = 0; node < self->n; node++)
    {
      distances[node] = node == root ? 0 : UNREACHED;
      self->is_settled[node] = self->roots[node] != (is_inward ? FREE : root);
    }
  for (gint32 node = root, step = 0; node != FREE; step++)
    {
      gint32 nearest = FREE;

      if (gt_parallel_stops_at (root + step))
        return FALSE;
      self->is_settled[node] = TRUE;
      self->roots[node] = root;
      read_edges (self, node, is_inward);
      for (gint32 other = 0; other < self->n; other++)
        if (!self->is_settled[other])
          {
            gint32 slack = find_slack (self, node, other, is_inward);

            if (slack != UNREACHED)
              distances[other] = MIN (distances[other], distances[node] + slack);
            if (distances[other] < (nearest != FREE ? distances[nearest] : UNREACHED))
              nearest = other;
          }
      node = nearest;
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
separate_component (const Matching *self, gint32 root)
{
  gint32 least = MARGIN;
  gint32 depth = 0;

  for (gint32 node = 0; node < self->n && root != self->order[self->n - 1]; node++)
    if (self->roots[node] == root)
      {
        if (gt_parallel_stops_at (node))
          return FALSE;
        read_edges (self, node, TRUE);
        for (gint32 other = 0; other < self->n; other++)
          if (self->roots[other] != root && find_slack (self, node, other, TRUE) < least)
            {
              least = find_slack (self, node, other, TRUE);
              depth = self->depths[self->roots[other]] + 1;
            }
      }
  self->depths[root] = depth;
  for (gint32 node = 0; node < self->n; node++)
    if (self->roots[node] == root)
      move_node (self, node, depth <= MAX_DEPTH ? least - MARGIN : MIN (least, 0));
  return TRUE;
}

/* Makes each node as far from @root as @root is from it, which undoes whatever scales it came with. */
static gboolean
centre_component (const Matching *self, gint32 root)
{
  gint32 *inward = self->sources;
  gint32 *outward = self->distances;

  if (!find_distances (self, root, TRUE, inward) || !find_distances (self, root, FALSE, outward))
    return FALSE;
  for (gint32 node = 0; node < self->n; node++)
    if (self->roots[node] == root)
      move_node (self, node, (outward[node] - inward[node]) >> 1);
  return separate_component (self, root);
}

static gboolean
centre_scales (const Matching *self)
{
  if (!order_nodes (self))
    return FALSE;
  for (gint32 node = 0; node < self->n; node++)
    self->roots[node] = FREE;
  for (gint32 i = self->n; i-- > 0;)
    if (self->roots[self->order[i]] == FREE && !centre_component (self, self->order[i]))
      return FALSE;
  return TRUE;
}

gboolean
gt_match_exponents (gconstpointer matrix,
                    gsize n,
                    GtReadExponents read,
                    gint32 *rows,
                    gint32 *columns,
                    gpointer room)
{
  gint32 *work = room;
  Matching self = { .matrix = matrix,
                    .n = (gint32) n,
                    .read = read,
                    .exponents = work,
                    .row_of_column = work + n,
                    .column_of_row = work + 2 * n,
                    .distances = work + 3 * n,
                    .sources = work + 4 * n,
                    .is_settled = work + 5 * n,
                    .roots = work + 6 * n,
                    .order = work + 7 * n,
                    .depths = work + 8 * n };

  self.rows = rows;
  self.columns = columns;
  for (gint32 row = 0; row < self.n; row++)
    self.column_of_row[row] = FREE;
  for (gint32 column = 0; column < self.n; column++)
    if (!start_column (&self, column) || gt_parallel_stops_at (column))
      return FALSE;
  for (gint32 column = 0; column < self.n; column++)
    if (self.row_of_column[column] == FREE && !match_column (&self, column))
      return FALSE;
  return centre_scales (&self);
}
