/* GTensorProgram: a checked kernel program, as users see it. */

#include "ir/program/object.h"

#include "ir/lexer.h"
#include "ir/program/listing.h"
#include "runtime/headroom.h"

#include <string.h>

/**
 * SECTION:gtensor-program
 * @title: GTensorProgram
 * @short_description: A kernel of your own, for any device
 *
 * A program declares typed buffers and a workgroup size, and has a body that every invocation runs.
 * It is immutable and always valid. Parse it from text, or make it with a #GTensorProgramBuilder,
 * and launch it on tensors of any one device.
 *
 * |[<!-- language="plain" -->
 * program version 1
 * workgroup_size 64
 * read x: f32[]
 * read_write y: f32[]
 * uniform scale: f32
 *
 * let i = global_id(0)
 * y[i] += scale * x[i]
 * ]|
 *
 * A load that is out of range gives zero, and such a store is dropped. The manual's page on kernel
 * programs has the whole language and its limits.
 */

/**
 * GTensorProgram:
 *
 * An immutable kernel program. One made with no arguments has no buffers and does nothing.
 *
 * Since: 1.0
 */
G_DEFINE_FINAL_TYPE (GTensorProgram, gtensor_program, G_TYPE_OBJECT)

static void
clear (GTensorProgram *self)
{
  g_clear_pointer (&self->optimised, gt_program_unref);
  g_clear_pointer (&self->as_written, gt_program_unref);
  g_clear_pointer (&self->text, g_free);
}

static void
load (GTensorProgram *self, GtFaults *faults, const gchar *text)
{
  g_autoptr (GtListing) listing = gt_listing_parse (faults, text, FALSE);

  clear (self);
  if (listing != NULL && !gt_check_headroom (&faults->call, listing->n_nodes * 2 * GT_NODE_COST))
    {
      gt_faults_collect (faults);
      return;
    }
  self->as_written = listing != NULL ? gt_listing_lower (listing, faults, FALSE) : NULL;
  if (self->as_written == NULL)
    return;
  self->optimised = gt_listing_lower (listing, faults, TRUE);
  self->text = gt_listing_to_text (listing);
  if (strlen (self->text) > GT_MAX_TEXT_SIZE)
    gt_add_fault (
        faults, GT_NO_PLACE, LIMIT,
        "once printed, the text is longer than the limit of 1 MB; use a loop, or several programs");
}

static void
gtensor_program_finalize (GObject *object)
{
  clear (GTENSOR_PROGRAM (object));

  G_OBJECT_CLASS (gtensor_program_parent_class)->finalize (object);
}

static void
gtensor_program_class_init (GTensorProgramClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_program_finalize;
}

static void
gtensor_program_init (GTensorProgram *self)
{
  g_auto (GtFaults) faults;

  gt_faults_init (&faults);
  load (self, &faults, "program version 1");
}

GTensorProgram *
gt_program_object_parse (GtCall *call, const gchar *text)
{
  g_autoptr (GTensorProgram) self = g_object_new (GTENSOR_TYPE_PROGRAM, NULL);
  g_auto (GtFaults) faults;

  gt_faults_init (&faults);
  load (self, &faults, text);
  return gt_faults_report (&faults, call) ? g_steal_pointer (&self) : NULL;
}

gboolean
gt_find_buffer (GtCall *call, const GtInterface *interface, const gchar *name, guint *position)
{
  GtGuess guess = gt_guess_for (name);

  for (*position = 0; *position < interface->buffers->len; ++*position)
    if (strcmp (name, gt_interface_buffer (interface, *position)->name) == 0)
      return TRUE;
  for (guint i = 0; i < interface->buffers->len; i++)
    gt_guess_consider (&guess, gt_interface_buffer (interface, i)->name);
  return gt_fail (call, INVALID_ARGUMENT, "the program has no buffer '%.80s'%s", name,
                  gt_guess_hint (&guess, "").text);
}

static const GtBuffer *
buffer_named (GtCall *call, const GTensorProgram *self, const gchar *name)
{
  guint position;

  return gt_find_buffer (call, &self->as_written->interface, name, &position)
             ? gt_interface_buffer (&self->as_written->interface, position)
             : NULL;
}

/**
 * gtensor_program_parse:
 * @text: a program in its text form
 * @error: return location for a #GError, or %NULL
 *
 * Reads and validates a program. The error has the code of the first fault, and a line for each,
 * as gtensor_program_validate() gives them.
 *
 * Returns: (transfer full): the program, or %NULL on error
 *
 * Since: 1.0
 */
GTensorProgram *
gtensor_program_parse (const gchar *text, GError **error)
{
  GT_REQUIRE (text != NULL, NULL);

  return gt_program_object_parse (GT_CALL ("parse", error), text);
}

/**
 * gtensor_program_validate:
 * @text: a program in its text form
 *
 * Lists the faults of a program in order, up to 100. Each has the form `line 7, column 3: what is
 * wrong; a hint`. Names and types are checked once the syntax is sound.
 *
 * Returns: (transfer full) (array zero-terminated=1): the faults, or an empty list if it is valid
 *
 * Since: 1.0
 */
gchar **
gtensor_program_validate (const gchar *text)
{
  g_return_val_if_fail (text != NULL, NULL);

  g_autoptr (GTensorProgram) self = g_object_new (GTENSOR_TYPE_PROGRAM, NULL);
  g_auto (GtFaults) faults;

  gt_faults_init (&faults);
  load (self, &faults, text);
  return gt_faults_to_strv (&faults);
}

/**
 * gtensor_program_to_string:
 * @self: a #GTensorProgram
 *
 * Prints the program with its statements and names as they were written, in a standard layout and
 * without comments. Every later version of the library parses this to an equal program.
 *
 * Returns: (transfer full): the text
 *
 * Since: 1.0
 */
gchar *
gtensor_program_to_string (GTensorProgram *self)
{
  g_return_val_if_fail (GTENSOR_IS_PROGRAM (self), NULL);

  return g_strdup (self->text);
}

/**
 * gtensor_program_equal:
 * @self: a #GTensorProgram
 * @other: (nullable): another program, or %NULL
 *
 * Compares two programs by their printed text.
 *
 * Returns: whether they have the same declarations and statements
 *
 * Since: 1.0
 */
gboolean
gtensor_program_equal (GTensorProgram *self, GTensorProgram *other)
{
  g_return_val_if_fail (GTENSOR_IS_PROGRAM (self), FALSE);
  g_return_val_if_fail (other == NULL || GTENSOR_IS_PROGRAM (other), FALSE);

  return other != NULL && strcmp (self->text, other->text) == 0;
}

/**
 * gtensor_program_get_workgroup_size:
 * @self: a #GTensorProgram
 * @n_axes: (out) (optional): the length of the result, which is 3
 *
 * Gives the number of invocations along each axis of a workgroup.
 *
 * Returns: (array length=n_axes) (transfer none): the size, with 1 for the axes that weren't
 *   declared
 *
 * Since: 1.0
 */
const gint64 *
gtensor_program_get_workgroup_size (GTensorProgram *self, gsize *n_axes)
{
  g_return_val_if_fail (GTENSOR_IS_PROGRAM (self), NULL);

  if (n_axes != NULL)
    *n_axes = GT_GRID_RANK;
  return self->as_written->interface.workgroup_size;
}

/**
 * gtensor_program_get_buffer_names:
 * @self: a #GTensorProgram
 *
 * Lists the buffers of every kind, in the order of their declarations.
 *
 * Returns: (transfer full) (array zero-terminated=1): the names
 *
 * Since: 1.0
 */
gchar **
gtensor_program_get_buffer_names (GTensorProgram *self)
{
  g_return_val_if_fail (GTENSOR_IS_PROGRAM (self), NULL);

  const GtInterface *interface = &self->as_written->interface;
  gchar **names = g_new0 (gchar *, interface->buffers->len + 1);

  for (guint i = 0; i < interface->buffers->len; i++)
    names[i] = g_strdup (gt_interface_buffer (interface, i)->name);
  return names;
}

/**
 * gtensor_program_get_buffer_kind:
 * @self: a #GTensorProgram
 * @name: the name of a buffer
 * @error: return location for a #GError, or %NULL
 *
 * Tells what a launch must give for a buffer, and whether it may change that.
 *
 * Returns: its kind, or %GTENSOR_BUFFER_KIND_READ on error
 *
 * Since: 1.0
 */
GTensorBufferKind
gtensor_program_get_buffer_kind (GTensorProgram *self, const gchar *name, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM (self), 0);
  GT_REQUIRE (name != NULL, 0);

  const GtBuffer *buffer = buffer_named (GT_CALL ("get_buffer_kind", error), self, name);

  return buffer != NULL ? buffer->kind : GTENSOR_BUFFER_KIND_READ;
}

/**
 * gtensor_program_get_buffer_data_type:
 * @self: a #GTensorProgram
 * @name: the name of a buffer
 * @error: return location for a #GError, or %NULL
 *
 * Gives the type that a buffer was declared with.
 *
 * Returns: (transfer none): the type of its elements, or %NULL on error
 *
 * Since: 1.0
 */
GTensorDataType *
gtensor_program_get_buffer_data_type (GTensorProgram *self, const gchar *name, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM (self), NULL);
  GT_REQUIRE (name != NULL, NULL);

  const GtBuffer *buffer = buffer_named (GT_CALL ("get_buffer_data_type", error), self, name);

  return buffer != NULL ? gt_type_object (buffer->type) : NULL;
}
