/* An input is Arrow's tensor message, or if it starts with a brace, the metadata of the type
 * arrow.fixed_shape_tensor. */

#include "../../tensor-glib/io/exchange/arrow-abi.h"
#include "checks.h"
#include "targets.h"

#define ITEM_SIZE 6

static void
append_sized (GByteArray *metadata, const gchar *text)
{
  gint32 size = (gint32) strlen (text);

  g_byte_array_append (metadata, (const guint8 *) &size, sizeof size);
  g_byte_array_append (metadata, (const guint8 *) text, size);
}

static GTensor *
import_with_metadata (const gchar *json)
{
  g_autoptr (GTensor) lists = count_from (0, GTENSOR_F32, SHAPE (2, ITEM_SIZE));
  g_autoptr (GByteArray) metadata = g_byte_array_new ();
  struct ArrowSchema schema, described;
  struct ArrowArray array;
  const gint32 n_pairs = 2;
  GTensor *tensor;

  g_byte_array_append (metadata, (const guint8 *) &n_pairs, sizeof n_pairs);
  append_sized (metadata, "ARROW:extension:name");
  append_sized (metadata, "arrow.fixed_shape_tensor");
  append_sized (metadata, "ARROW:extension:metadata");
  append_sized (metadata, json);

  SUCCEEDS (gtensor_to_arrow (lists, &schema, &array, &error));
  described = schema;
  described.metadata = (const gchar *) metadata->data;
  tensor = ATTEMPT (gtensor_from_arrow (&described, &array, &error));
  schema.release (&schema);
  if (tensor == NULL)
    array.release (&array);
  return tensor;
}

static gboolean
fuzz_metadata (const gchar *json)
{
  g_autoptr (GTensor) tensor = import_with_metadata (json);
  g_autoptr (GTensor) again = NULL;
  struct ArrowSchema schema;
  struct ArrowArray array;

  if (tensor == NULL)
    return FALSE;
  touch (tensor);
  g_assert_cmpfloat (sum_of (tensor), ==, ITEM_SIZE * (2 * ITEM_SIZE - 1));
  SUCCEEDS (gtensor_to_arrow (tensor, &schema, &array, &error));
  again = SUCCEEDS (gtensor_from_arrow (&schema, &array, &error));
  schema.release (&schema);
  assert_same_bytes (tensor, again);
  return TRUE;
}

gboolean
fuzz_arrow (GBytes *input)
{
  g_autofree gchar *text = text_of (input);

  return text[0] == '{' ? fuzz_metadata (text) : fuzz_format (input, GTENSOR_FORMAT_ARROW);
}
