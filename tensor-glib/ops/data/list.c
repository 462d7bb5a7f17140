/* The NULL-terminated arrays in which operations return several tensors. */

#include "ops/data/list.h"

#include "runtime/headroom.h"

/* Views cost no tensor memory, but their objects could fill the machine's. */
#define MAX_TENSORS ((gint64) 1 << 22)

/* The bytes that a binding needs to wrap one tensor. It can't report a failure, so there must be room. */
#define WRAPPER_SIZE 256

GTensor **
gt_list_new (GtCall *call, gint64 n_tensors)
{
  if (n_tensors > MAX_TENSORS)
    return gt_fail_null (
        call, LIMIT, "%" G_GINT64_FORMAT " tensors are more than the limit of %" G_GINT64_FORMAT,
        n_tensors, MAX_TENSORS);
  return gt_check_room_for (call, (gsize) n_tensors, sizeof (GTensor *))
             ? g_new0 (GTensor *, n_tensors + 1)
             : NULL;
}

GTensor **
gt_list_count (GTensor **list, gsize *n_tensors)
{
  if (n_tensors != NULL)
    for (*n_tensors = 0; list != NULL && list[*n_tensors] != NULL;)
      ++*n_tensors;
  return list;
}

GTensor **
gt_list_finish (GtCall *call, GTensor **list, gsize *n_tensors)
{
  gsize length;

  gt_list_count (list, &length);
  if (!gt_check_room_for (call, length, WRAPPER_SIZE))
    g_clear_pointer (&list, gtensor_list_free);
  return gt_list_count (list, n_tensors);
}

/**
 * gtensor_list_free: (skip)
 * @tensors: (nullable): an array that a function such as gtensor_split() returned
 *
 * Unreferences each tensor and frees the array. Such arrays end with %NULL, beyond their stated
 * length.
 *
 * Since: 1.0
 */
void
gtensor_list_free (GTensor **tensors)
{
  for (gsize i = 0; tensors != NULL && tensors[i] != NULL; i++)
    g_object_unref (tensors[i]);
  g_free (tensors);
}
