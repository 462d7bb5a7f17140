/* Parses, checks and prints the lines before a program's body: its version, workgroup size and buffers. */

#include "ir/program/declarations.h"

#include "ir/vocabulary.h"

#define MAX_INVOCATIONS 1024
#define MAX_WORKGROUP_DEPTH 64
#define MAX_WORKGROUP_BYTES 32768
/* OpenCL promises room for 1,024 bytes of parameters, and a tensor takes 24. */
#define MAX_BUFFERS 40

/* Past any limit, and small enough to multiply. */
#define HUGE_COUNT (1 << 20)

static gint64
read_count (GtParser *parser, const gchar *expected, const gchar *hint)
{
  GtToken token = parser->lexer.token;

  if (token.kind != GT_TOKEN_NUMBER || token.number.type != GT_U64
      || token.number.value.uint64 == 0)
    return gt_lexer_fail (&parser->lexer, expected, hint);
  gt_lexer_advance (&parser->lexer);
  return (gint64) MIN (token.number.value.uint64, HUGE_COUNT);
}

gboolean
gt_read_version (GtParser *parser)
{
  static const gchar hint[] = "a program starts with the line 'program version 1'";
  GtToken number;

  gt_parser_expect (parser, "program", hint);
  gt_parser_expect (parser, "version", hint);
  number = parser->lexer.token;
  if (read_count (parser, "a version", hint) > GT_PROGRAM_VERSION)
    gt_report_at (parser->call, number.place, GTENSOR_ERROR_NOT_SUPPORTED,
                  "this library reads programs of version %d, not %.*s; use a newer one",
                  GT_PROGRAM_VERSION, MIN (number.length, 40), number.start);
  return !parser->call->failed;
}

gchar *
gt_read_new_name (GtParser *parser)
{
  GtPlace place = parser->lexer.token.place;
  gchar *name;

  if (parser->lexer.token.kind != GT_TOKEN_NAME)
    gt_lexer_fail (&parser->lexer, "a name", "use letters, digits and '_', and no digit first");
  name = gt_lexer_take_text (&parser->lexer);
  gt_check_program_name (parser->call, name, place);
  return name;
}

GtType
gt_read_type (GtParser *parser)
{
  GtPlace place = parser->lexer.token.place;
  g_autofree gchar *name = NULL;
  GtType type = GT_NO_TYPE;

  if (parser->lexer.token.kind != GT_TOKEN_NAME)
    gt_lexer_fail (&parser->lexer, "a type", "did you mean one such as f32 or i64?");
  name = gt_lexer_take_text (&parser->lexer);
  gt_find_type (parser->call, name, place, &type);
  return type;
}

static void
read_extent (GtParser *parser, GtBuffer *buffer)
{
  GtLexer *lexer = &parser->lexer;
  const gchar *hint = gt_buffer_is_tensor (buffer)
                          ? "a tensor gives the length at launch, so write a type such as f32[]"
                          : "a workgroup buffer has a fixed length, as in f32[256]";

  if (buffer->kind == GTENSOR_BUFFER_KIND_UNIFORM)
    {
      if (gt_lexer_is_at (lexer, "["))
        gt_lexer_fail (lexer, "the end of the line",
                       "a uniform is one number; for several, use a 'read' buffer");
      return;
    }
  gt_parser_expect (parser, "[", hint);
  if (!gt_buffer_is_tensor (buffer))
    buffer->length = read_count (parser, "a length", hint);
  gt_parser_expect (parser, "]", hint);
}

static void
read_buffer (GtParser *parser, GtListing *listing, GTensorBufferKind kind)
{
  GtBuffer buffer = { .kind = kind };

  gt_lexer_advance (&parser->lexer);
  buffer.place = parser->lexer.token.place;
  buffer.name = gt_read_new_name (parser);
  gt_parser_expect (parser, ":", "the type follows the name, as in 'read x: f32[]'");
  buffer.type = gt_read_type (parser);
  read_extent (parser, &buffer);
  g_array_append_val (listing->interface.buffers, buffer);
}

static void
read_workgroup_size (GtParser *parser, GtListing *listing)
{
  GtPlace place = parser->lexer.token.place;
  gint axis = 0;

  if (listing->workgroup_size_place.line > 0)
    gt_report_at (parser->call, place, GTENSOR_ERROR_SYNTAX,
                  "the workgroup size is given twice; remove this or line %d",
                  listing->workgroup_size_place.line);
  listing->workgroup_size_place = place;
  gt_lexer_advance (&parser->lexer);
  do
    listing->interface.workgroup_size[axis++] =
        read_count (parser, "a size of 1 or more",
                    "did you mean 'workgroup_size 64', or 'workgroup_size 8, 8'?");
  while (axis < GT_GRID_RANK && gt_lexer_accept (&parser->lexer, ","));
  if (gt_lexer_is_at (&parser->lexer, ","))
    gt_lexer_fail (&parser->lexer, "the end of the line", "a workgroup has at most three axes");
}

/* The words of declarations aren't reserved, so `read = 1` and `uniform[i] = 1` are statements. */
static gboolean
is_at_declaration (const GtLexer *lexer, const gchar *word)
{
  GtLexer ahead = *lexer;

  ahead.call = GT_CALL ("", NULL);
  return gt_lexer_accept (&ahead, word) && ahead.token.kind != GT_TOKEN_SYMBOL;
}

gboolean
gt_read_declaration (GtParser *parser, GtListing *listing)
{
  GtLexer *lexer = &parser->lexer;

  for (GTensorBufferKind kind = 0; kind <= GTENSOR_BUFFER_KIND_WORKGROUP; kind++)
    if (is_at_declaration (lexer, gt_buffer_kind_word (kind)))
      {
        read_buffer (parser, listing, kind);
        return TRUE;
      }
  if (gt_lexer_is_at (lexer, "workgroup_size")
      && (listing->body->len == 0 || is_at_declaration (lexer, "workgroup_size")))
    read_workgroup_size (parser, listing);
  else
    return FALSE;
  return TRUE;
}

void
gt_check_declarations (const GtListing *listing, GtFaults *faults)
{
  const GtInterface *interface = &listing->interface;
  gint64 n_bytes = 0;

  if (gt_product (interface->workgroup_size, GT_GRID_RANK) > MAX_INVOCATIONS)
    gt_add_fault (faults, listing->workgroup_size_place, LIMIT,
                  "a workgroup has more than the limit of %d invocations; launch more workgroups "
                  "of a smaller size",
                  MAX_INVOCATIONS);
  else if (interface->workgroup_size[2] > MAX_WORKGROUP_DEPTH)
    gt_add_fault (
        faults, listing->workgroup_size_place, LIMIT,
        "a workgroup's third axis is longer than the limit of %d; make the first the longest",
        MAX_WORKGROUP_DEPTH);

  for (guint i = 0; i < interface->buffers->len; i++)
    {
      const GtBuffer *buffer = gt_interface_buffer (interface, i);
      gboolean had_room = n_bytes <= MAX_WORKGROUP_BYTES;

      n_bytes += buffer->length * gt_type_size (buffer->type);
      if (had_room && n_bytes > MAX_WORKGROUP_BYTES)
        gt_add_fault (faults, buffer->place, LIMIT,
                      "with '%.80s', the workgroup buffers take more than the limit of %d bytes; "
                      "work on smaller tiles",
                      buffer->name, MAX_WORKGROUP_BYTES);
      if (i == MAX_BUFFERS)
        gt_add_fault (faults, buffer->place, LIMIT,
                      "there are more than the limit of %d buffers; join some into one",
                      MAX_BUFFERS);
    }
}

void
gt_append_declarations (GString *text, const GtInterface *interface)
{
  const gint64 *size = interface->workgroup_size;
  gint n_axes = size[2] != 1 ? 3 : size[1] != 1 ? 2 : 1;

  g_string_append_printf (text, "program version %d\nworkgroup_size", GT_PROGRAM_VERSION);
  for (gint axis = 0; axis < n_axes; axis++)
    g_string_append_printf (text, "%s %" G_GINT64_FORMAT, axis > 0 ? "," : "", size[axis]);
  g_string_append_c (text, '\n');

  for (guint i = 0; i < interface->buffers->len; i++)
    {
      const GtBuffer *buffer = gt_interface_buffer (interface, i);

      g_string_append_printf (text, "%s %s: %s", gt_buffer_kind_word (buffer->kind), buffer->name,
                              gt_type_name (buffer->type));
      if (buffer->kind == GTENSOR_BUFFER_KIND_WORKGROUP)
        g_string_append_printf (text, "[%" G_GINT64_FORMAT "]", buffer->length);
      g_string_append (text, gt_buffer_is_tensor (buffer) ? "[]\n" : "\n");
    }
}
