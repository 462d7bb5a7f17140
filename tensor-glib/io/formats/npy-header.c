/* The header is a Python literal, such as
 *   {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
 * It is parsed as just that, and never evaluated. */

#include "io/formats/npy-header.h"

#include "io/formats/bytes.h"
#include "io/formats/elements.h"
#include "io/formats/scanner.h"

#define MAGIC "\x93NUMPY"
#define MAGIC_SIZE 6
#define MAX_HEADER_SIZE (1 << 20)

/* NumPy aligns the elements, and leaves room for the outermost length to grow in place. */
#define ALIGNMENT 64
#define LENGTH_ROOM 21

static const gchar *const type_codes[GT_N_TYPES] = {
  [GT_BOOL] = "b1", [GT_I8] = "i1",  [GT_I16] = "i2", [GT_I32] = "i4",   [GT_I64] = "i8",
  [GT_U8] = "u1",   [GT_U16] = "u2", [GT_U32] = "u4", [GT_U64] = "u8",   [GT_F16] = "f2",
  [GT_F32] = "f4",  [GT_F64] = "f8", [GT_C64] = "c8", [GT_C128] = "c16",
};

typedef struct
{
  /* Empty for a structured type. */
  gchar descr[64];
  gboolean is_fortran_order;
  GtLayout layout;
} Header;

gboolean
gt_npy_has_magic (const guint8 *head, gsize size)
{
  return size >= MAGIC_SIZE && memcmp (head, MAGIC, MAGIC_SIZE) == 0;
}

/* Keeps as much of the string as fits. Python 2 may put a u before it. */
static gboolean
parse_string (GtScanner *scanner, gchar *text, gsize capacity)
{
  gsize length = 0;
  gchar quote;

  gt_scanner_accept (scanner, "u");
  quote = gt_scanner_accept (scanner, "\"") ? '"' : '\'';
  if (quote == '\'' && !gt_scanner_accept (scanner, "'"))
    return gt_scanner_fail (scanner, "a string");

  for (; scanner->at < scanner->end && *scanner->at != quote && *scanner->at != '\0'; scanner->at++)
    {
      if (*scanner->at == '\\' && scanner->at + 1 < scanner->end)
        scanner->at++;
      if (length + 1 < capacity)
        text[length++] = *scanner->at;
    }
  text[length] = '\0';
  return gt_scanner_expect (scanner, (const gchar[]){ quote, '\0' });
}

/* Passes over the fields of a structured type, so that the shape can still be listed. */
static gboolean
skip_fields (GtScanner *scanner)
{
  gint depth = 0;

  do
    {
      gchar next = gt_scanner_peek (scanner);
      gchar ignored[1];

      if (next == '\0')
        return gt_scanner_fail (scanner, "the end of the type");
      depth += (next == '[' || next == '(') - (next == ']' || next == ')');
      if (next == '\'' || next == '"')
        parse_string (scanner, ignored, sizeof ignored);
      else
        scanner->at++;
    }
  while (depth > 0 && gt_scanner_check_depth (scanner, depth));
  return !scanner->call->failed;
}

static gboolean
parse_descr (GtScanner *scanner, Header *header)
{
  gchar next = gt_scanner_peek (scanner);

  if (next == '[' || next == '(')
    return skip_fields (scanner);
  return parse_string (scanner, header->descr, sizeof header->descr)
         && (header->descr[0] != '\0' || gt_scanner_fail (scanner, "a type"));
}

static gboolean
parse_order (GtScanner *scanner, Header *header)
{
  header->is_fortran_order = gt_scanner_accept (scanner, "True");
  return header->is_fortran_order || gt_scanner_accept (scanner, "False")
         || gt_scanner_fail (scanner, "True or False");
}

static gboolean
parse_shape (GtScanner *scanner, Header *header)
{
  if (!gt_scanner_expect (scanner, "("))
    return FALSE;
  while (!gt_scanner_accept (scanner, ")"))
    {
      gint64 length;

      if (!gt_scanner_read_count (scanner, &length)
          || !gt_check_stored_rank (scanner->call, header->layout.rank + 1))
        return FALSE;
      gt_layout_append (&header->layout, length, 0, NULL);
      gt_scanner_accept (scanner, "L");
      if (!gt_scanner_accept (scanner, ","))
        return gt_scanner_expect (scanner, ")");
    }
  return TRUE;
}

static gboolean
parse_header (GtScanner *scanner, Header *header)
{
  static const gchar *const keys[] = { "descr", "fortran_order", "shape", NULL };
  static gboolean (*const parsers[]) (GtScanner *, Header *) = { parse_descr, parse_order,
                                                                 parse_shape };
  guint seen = 0;

  if (!gt_scanner_expect (scanner, "{"))
    return FALSE;
  while (gt_scanner_peek (scanner) != '}')
    {
      gchar key[64];
      gint field;

      if (!parse_string (scanner, key, sizeof key) || !gt_scanner_expect (scanner, ":"))
        return FALSE;
      field = gt_scanner_find_key (scanner, keys, key, &seen);
      if (field < 0)
        return gt_fail (scanner->call, FORMAT, "the header has the unknown key %s",
                        GT_QUOTED (key));
      if (!parsers[field](scanner, header))
        return FALSE;
      if (!gt_scanner_accept (scanner, ","))
        break;
    }
  return gt_scanner_expect (scanner, "}") && gt_scanner_expect_end (scanner)
         && gt_scanner_check_keys (scanner, keys, seen);
}

/* Says why NumPy's type @descr can't be read. @code is that without its byte order. */
static GError *
explain_type (const gchar *descr, const gchar *code)
{
  if (descr[0] == '\0')
    return GT_REFUSAL (TYPE, "the array is structured; save each field as an array of its own");
  if (code[0] == 'O')
    return GT_REFUSAL (TYPE, "the array holds pickled Python objects, which are never loaded");
  if (g_str_equal (code, "V2"))
    return GT_REFUSAL (TYPE, "the elements are untyped pairs of bytes, as NumPy saves bfloat16; "
                             "save that as safetensors");
  return GT_REFUSAL (TYPE, "no element type matches NumPy's %s", GT_QUOTED (descr));
}

static GtEntry *
add_entry (GtCall *call, GtCatalog *catalog, const gchar *name, Header *header)
{
  const gchar *code =
      header->descr + (header->descr[0] != '\0' && strchr ("<>|=", header->descr[0]) != NULL);
  GtType type = 0;
  GtEntry *entry;

  while (type < GT_N_TYPES && g_strcmp0 (type_codes[type], code) != 0)
    type++;
  entry = gt_catalog_add (call, catalog, name, type < GT_N_TYPES ? type : GT_U8, &header->layout);
  if (entry == NULL)
    return NULL;
  if (type == GT_N_TYPES)
    entry->refusal = explain_type (header->descr, code);

  entry->is_byte_swapped = header->descr[0] == (GT_IS_BIG_ENDIAN ? '<' : '>');
  for (gint axis = 0; header->is_fortran_order && axis < entry->rank; axis++)
    entry->strides[axis] = axis == 0 ? gt_type_size (entry->type)
                                     : entry->strides[axis - 1] * MAX (entry->shape[axis - 1], 1);
  return entry;
}

GtEntry *
gt_npy_read_header (
    GtCall *call, GtSource *source, gint64 offset, GtCatalog *catalog, const gchar *name)
{
  g_autoptr (GtStorage) text = NULL;
  Header header = { .descr = "" };
  guint8 start[8], length_field[4];
  GtScanner scanner;
  GtEntry *entry;
  gint field_size;
  gint64 size;

  if (!gt_source_read (call, source, offset, start, sizeof start, "the header"))
    return NULL;
  if (!gt_npy_has_magic (start, sizeof start))
    return gt_fail_null (call, FORMAT, "this is not a .npy file");
  if (start[6] < 1 || start[6] > 3 || start[7] != 0)
    return gt_fail_null (call, FORMAT,
                         "version %d.%d of .npy is unknown; 1.0, 2.0 and 3.0 can be read", start[6],
                         start[7]);

  field_size = start[6] == 1 ? 2 : 4;
  if (!gt_source_read (call, source, offset + 8, length_field, field_size, "the header"))
    return NULL;
  size = (gint64) gt_get_little_endian (length_field, field_size);
  if (!gt_check_size_limit (call, "a header", size, MAX_HEADER_SIZE))
    return NULL;
  text = gt_source_read_copy (call, source, offset + 8 + field_size, size, "the header");
  if (text == NULL)
    return NULL;

  scanner = gt_scanner_on (call, text->data, size);
  entry = parse_header (&scanner, &header) ? add_entry (call, catalog, name, &header) : NULL;
  if (entry != NULL)
    entry->offset = offset + 8 + field_size + size;
  return entry;
}

gboolean
gt_npy_check_type (GtCall *call, const GtEntry *entry)
{
  return type_codes[entry->type] != NULL
         || gt_fail (
             call, TYPE,
             "NumPy's formats have no %s; save it as .safetensors, which has, or convert it to f32",
             gt_type_name (entry->type));
}

GString *
gt_npy_make_header (GTensor *tensor)
{
  const GtArray *array = &tensor->array;
  gboolean is_fortran_order = gt_is_stored_by_columns (tensor);
  const gchar *byte_order = gt_type_size (array->type) == 1 ? "|" : GT_IS_BIG_ENDIAN ? ">" : "<";
  g_autoptr (GString) text = g_string_new (NULL);
  gint outermost = is_fortran_order ? array->rank - 1 : 0;
  GString *header = g_string_new_len (MAGIC "\x01\x00", MAGIC_SIZE + 2);

  g_string_printf (text, "{'descr': '%s%s', 'fortran_order': %s, 'shape': (", byte_order,
                   type_codes[array->type], is_fortran_order ? "True" : "False");
  for (gint axis = 0; axis < array->rank; axis++)
    g_string_append_printf (text, "%s%" G_GINT64_FORMAT, axis > 0 ? ", " : "", array->shape[axis]);
  g_string_append (text, array->rank == 1 ? ",), }" : "), }");
  if (array->rank > 0)
    g_string_append_printf (
        text, "%*s",
        LENGTH_ROOM - g_snprintf (NULL, 0, "%" G_GINT64_FORMAT, array->shape[outermost]), "");
  g_string_append_printf (text, "%*s\n",
                          (gint) (ALIGNMENT - (MAGIC_SIZE + 5 + text->len) % ALIGNMENT), "");

  gt_append_little_endian (header, text->len, 2);
  return g_string_append (header, text->str);
}
