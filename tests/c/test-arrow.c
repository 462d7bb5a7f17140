/* Arrow's C data interface as another C library sees it, through declarations of its own. */

#include "support.h"

#include <stdint.h>

typedef struct ArrowSchema
{
  const char *format, *name, *metadata;
  int64_t flags, n_children;
  struct ArrowSchema **children, *dictionary;
  void (*release) (struct ArrowSchema *);
  void *private_data;
} ArrowSchema;

typedef struct ArrowArray
{
  int64_t length, null_count, offset, n_buffers, n_children;
  const void **buffers;
  struct ArrowArray **children, *dictionary;
  void (*release) (struct ArrowArray *);
  void *private_data;
} ArrowArray;

static const gfloat values[] = { 1, 2, 4, 8, 16, 32 };

/* Three lists of two floats. */
typedef struct
{
  ArrowSchema schema, item_schema, *schema_children[1];
  ArrowArray array, items, *array_children[1];
  const void *buffers[1], *item_buffers[2];
  gint n_releases;
} Producer;

static void
release_schema (ArrowSchema *schema)
{
  g_assert_not_reached ();
}

static void
release_array (ArrowArray *array)
{
  ++*(gint *) array->private_data;
  array->release = NULL;
}

static void
produce (Producer *self)
{
  *self = (Producer){
    .schema = { "+w:2", .n_children = 1, .children = self->schema_children,
                .release = release_schema },
    .item_schema = { "f", .release = release_schema },
    .schema_children = { &self->item_schema },
    .array = { 3, 0, 0, 1, 1, self->buffers, self->array_children, NULL, release_array,
               &self->n_releases },
    .items = { 6, 0, 0, 2, 0, self->item_buffers, NULL, NULL, release_array, NULL },
    .array_children = { &self->items },
    .item_buffers = { NULL, values },
  };
}

static void
test_import_moves_the_array (void)
{
  GTensor *tensor, *row;
  Producer producer;

  produce (&producer);
  tensor = SUCCEEDS (gtensor_from_arrow (&producer.schema, &producer.array, &error));
  g_assert_null (producer.array.release);
  g_assert_true (gtensor_get_address (tensor) == (guintptr) values);
  row = SUCCEEDS (gtensor_index_axis (tensor, 0, 2, &error));
  g_object_unref (tensor);
  g_assert_cmpint (producer.n_releases, ==, 0);
  g_assert_cmpfloat (sum_of (row), ==, 48);
  g_object_unref (row);
  g_assert_cmpint (producer.n_releases, ==, 1);
}

static void
assert_refused (Producer *producer, const gchar *cause)
{
  g_autoptr (GError) error = NULL;
  ArrowArray before = producer->array;

  g_assert_null (gtensor_from_arrow (&producer->schema, &producer->array, &error));
  g_assert_nonnull (strstr (error->message, cause));
  g_assert_cmpmem (&before, sizeof before, &producer->array, sizeof before);
  g_assert_cmpint (producer->n_releases, ==, 0);
  produce (producer);
}

static void
test_inconsistent_structs (void)
{
  Producer producer;

  produce (&producer);
  producer.array.release = NULL;
  assert_refused (&producer, "released");
  producer.array.offset = 1;
  assert_refused (&producer, "length 6");
  producer.array.offset = G_MAXINT64;
  assert_refused (&producer, "offset");
  producer.array.offset = G_MAXINT64 / 2 + 1;
  assert_refused (&producer, "overflow");
  producer.items.offset = G_MAXINT64 / 2;
  assert_refused (&producer, "overflow");
  producer.array.length = -1;
  assert_refused (&producer, "length -1");
  producer.array.n_children = 0;
  assert_refused (&producer, "children");
  producer.items.n_buffers = 1;
  assert_refused (&producer, "buffers");
  producer.item_buffers[1] = NULL;
  assert_refused (&producer, "no buffer");
  producer.items.null_count = 1;
  assert_refused (&producer, "no bitmap");
  producer.schema.format = "+w:-2";
  assert_refused (&producer, "+w:-2");

  producer.schema.format = "+w:1";
  producer.schema_children[0] = &producer.schema;
  producer.array_children[0] = &producer.array;
  assert_refused (&producer, "limit of 64");
}

static void
test_uncounted_nulls (void)
{
  static const guint8 all_but_the_second = 0xfd;
  g_autoptr (GTensor) tensor = NULL;
  Producer producer;

  produce (&producer);
  producer.items.null_count = -1;
  producer.item_buffers[0] = &all_but_the_second;
  assert_refused (&producer, "item 0 holds a null");

  producer.items.null_count = -1;
  producer.item_buffers[0] = &all_but_the_second;
  producer.array.offset = 1;
  producer.array.length = 2;
  tensor = SUCCEEDS (gtensor_from_arrow (&producer.schema, &producer.array, &error));
  g_assert_cmpfloat (sum_of (tensor), ==, 60);
  gtensor_release (tensor);
}

static void
test_a_moved_child_outlives_its_parent (void)
{
  GTensor *tensor = SUCCEEDS (gtensor_from_floats (values, 6, SHAPE (2, 3), &error));
  ArrowSchema schema, item_schema;
  ArrowArray array, items;

  SUCCEEDS (gtensor_to_arrow (tensor, &schema, &array, &error));
  g_object_unref (tensor);
  g_assert_cmpstr (schema.format, ==, "+w:3");
  item_schema = *schema.children[0];
  items = *array.children[0];
  schema.children[0]->release = NULL;
  array.children[0]->release = NULL;
  schema.release (&schema);
  array.release (&array);
  g_assert_true (schema.release == NULL && array.release == NULL);

  g_assert_cmpstr (item_schema.format, ==, "f");
  g_assert_cmpmem (items.buffers[1], items.length * sizeof (gfloat), values, sizeof values);
  item_schema.release (&item_schema);
  items.release (&items);
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/arrow/import-moves-the-array", test_import_moves_the_array);
  g_test_add_func ("/arrow/inconsistent-structs", test_inconsistent_structs);
  g_test_add_func ("/arrow/uncounted-nulls", test_uncounted_nulls);
  g_test_add_func ("/arrow/moved-child", test_a_moved_child_outlives_its_parent);
  return g_test_run ();
}
