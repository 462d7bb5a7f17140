/* GTensorProgramBuilder, which makes a listing (listing.h) by calls in place of text. */

#include "ir/expression.h"
#include "ir/program/listing.h"
#include "ir/program/object.h"
#include "runtime/arguments.h"

#include <tensor-glib/gtensor-program-builder.h>

/**
 * SECTION:gtensor-program-builder
 * @title: GTensorProgramBuilder
 * @short_description: Kernel programs made by calls
 *
 * Each call adds one line of a #GTensorProgram. Values are #GTensorExpression objects, whose inputs
 * stand for the program's uniforms and for the names that its statements define. Names and types
 * are checked at the end, by gtensor_program_builder_build().
 */

/**
 * GTensorProgramBuilder:
 *
 * A program in the making.
 *
 * Since: 1.0
 */
struct _GTensorProgramBuilder
{
  GObject parent_instance;

  GtListing *listing;
  /* The blocks that statements are being added to, from the outermost. */
  GPtrArray *blocks;
  gsize n_nodes;
};

G_DEFINE_FINAL_TYPE (GTensorProgramBuilder, gtensor_program_builder, G_TYPE_OBJECT)

static void
gtensor_program_builder_finalize (GObject *object)
{
  GTensorProgramBuilder *self = GTENSOR_PROGRAM_BUILDER (object);

  g_ptr_array_unref (self->blocks);
  gt_listing_free (self->listing);

  G_OBJECT_CLASS (gtensor_program_builder_parent_class)->finalize (object);
}

static void
gtensor_program_builder_class_init (GTensorProgramBuilderClass *klass)
{
  G_OBJECT_CLASS (klass)->finalize = gtensor_program_builder_finalize;
}

static void
gtensor_program_builder_init (GTensorProgramBuilder *self)
{
  self->listing = gt_listing_new ();
  self->blocks = g_ptr_array_new ();
  g_ptr_array_add (self->blocks, self->listing->body);
}

static gpointer
last_of (const GPtrArray *array)
{
  return array->pdata[array->len - 1];
}

static GtGraph *
join_values (GtCall *call, GTensorExpression *const *values, gsize n_values)
{
  g_autoptr (GtGraph) graph = gt_graph_new ();

  for (gsize i = 0; i < n_values; i++)
    {
      const GtGraph *source = gt_expression_graph (values[i]);
      GtNode **copies;

      if (source->outputs->len > 1)
        return gt_fail_null (call, INVALID_ARGUMENT,
                             "a value has %u outputs; choose one with get_output",
                             source->outputs->len);
      copies = g_new0 (GtNode *, source->nodes->len);
      gt_graph_import (graph, source, copies);
      gt_graph_add_output (graph, copies[((GtNode *) source->outputs->pdata[0])->index], NULL);
      g_free (copies);
    }
  return gt_graph_finish (g_steal_pointer (&graph));
}

static gboolean
add (GtCall *call,
     GTensorProgramBuilder *self,
     GtStatementKind kind,
     const gchar *name,
     GTensorDataType *data_type,
     GTensorExpression *const *values,
     gsize n_values)
{
  g_autoptr (GtGraph) graph = n_values > 0 ? join_values (call, values, n_values) : NULL;
  gboolean opens = kind == GT_STATEMENT_IF || kind == GT_STATEMENT_FOR;
  gsize n_nodes = self->n_nodes + (graph != NULL ? graph->nodes->len : 1);
  GtStatement *statement;

  if (call->failed || (name != NULL && !gt_check_program_name (call, name, GT_NO_PLACE)))
    return FALSE;
  if (opens && self->blocks->len > GT_MAX_BLOCK_DEPTH)
    return gt_fail (call, LIMIT, "blocks nest deeper than the limit of %d", GT_MAX_BLOCK_DEPTH);
  if (!gt_check_program_size (call, n_nodes, GT_NO_PLACE))
    return FALSE;
  self->n_nodes = n_nodes;
  statement = gt_block_add (last_of (self->blocks), kind, GT_NO_PLACE);
  statement->name = g_strdup (name);
  statement->type = data_type != NULL ? gt_type_of (data_type) : GT_NO_TYPE;
  statement->graph = g_steal_pointer (&graph);
  if (opens)
    g_ptr_array_add (self->blocks, statement->body);
  return TRUE;
}

/**
 * gtensor_program_builder_new:
 *
 * Starts a program with no buffers, and workgroups of 64 invocations.
 *
 * Returns: (transfer full): the builder
 *
 * Since: 1.0
 */
GTensorProgramBuilder *
gtensor_program_builder_new (void)
{
  return g_object_new (GTENSOR_TYPE_PROGRAM_BUILDER, NULL);
}

/**
 * gtensor_program_builder_set_workgroup_size:
 * @self: a #GTensorProgramBuilder
 * @size: (array length=n_axes) (nullable): the invocations along each of one to three axes
 * @n_axes: the length of @size
 * @error: return location for a #GError, or %NULL
 *
 * Sets how many invocations make up a workgroup.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_set_workgroup_size (GTensorProgramBuilder *self,
                                            const gint64 *size,
                                            gsize n_axes,
                                            GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (size != NULL || n_axes == 0, FALSE);

  gboolean is_sound = n_axes >= 1 && n_axes <= GT_GRID_RANK;

  for (gsize axis = 0; axis < n_axes; axis++)
    is_sound &= size[axis] > 0;
  if (!is_sound)
    return gt_fail (GT_CALL ("set_workgroup_size", error), SHAPE,
                    "%s is not one to three sizes of 1 or more", GT_LIST (size, n_axes));
  for (gsize axis = 0; axis < GT_GRID_RANK; axis++)
    self->listing->interface.workgroup_size[axis] = axis < n_axes ? size[axis] : 1;
  return TRUE;
}

/**
 * gtensor_program_builder_add_buffer:
 * @self: a #GTensorProgramBuilder
 * @name: the buffer's name
 * @kind: what it holds
 * @data_type: the element type
 * @length: the number of elements of a workgroup buffer, and 0 for the other kinds
 * @error: return location for a #GError, or %NULL
 *
 * Declares a buffer. This may be done at any time.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_add_buffer (GTensorProgramBuilder *self,
                                    const gchar *name,
                                    GTensorBufferKind kind,
                                    GTensorDataType *data_type,
                                    gint64 length,
                                    GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (name != NULL, FALSE);
  GT_REQUIRE (GTENSOR_IS_DATA_TYPE (data_type), FALSE);

  GtCall *call = GT_CALL ("add_buffer", error);

  if (!gt_check_choice (call, "kind of buffer", kind, GTENSOR_BUFFER_KIND_WORKGROUP))
    return FALSE;
  if (kind == GTENSOR_BUFFER_KIND_WORKGROUP ? length < 1 : length != 0)
    return gt_fail (call, SHAPE,
                    "the length is %" G_GINT64_FORMAT
                    ", but a workgroup buffer takes 1 or more, and any other 0",
                    length);
  if (!gt_check_program_name (call, name, GT_NO_PLACE))
    return FALSE;
  g_array_append_vals (
      self->listing->interface.buffers,
      &(GtBuffer){ g_strdup (name), kind, gt_type_of (data_type), .length = length }, 1);
  return TRUE;
}

/**
 * gtensor_program_builder_add_let:
 * @self: a #GTensorProgramBuilder
 * @name: a new name
 * @data_type: (nullable): the type to convert to, or %NULL for that of the value
 * @value: what the name stands for until the block ends
 * @error: return location for a #GError, or %NULL
 *
 * Adds `let name = value`.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_add_let (GTensorProgramBuilder *self,
                                 const gchar *name,
                                 GTensorDataType *data_type,
                                 GTensorExpression *value,
                                 GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (name != NULL, FALSE);
  GT_REQUIRE (data_type == NULL || GTENSOR_IS_DATA_TYPE (data_type), FALSE);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (value), FALSE);

  return add (GT_CALL ("add_let", error), self, GT_STATEMENT_LET, name, data_type, &value, 1);
}

/**
 * gtensor_program_builder_add_var:
 * @self: a #GTensorProgramBuilder
 * @name: a new name
 * @data_type: (nullable): the variable's type, or %NULL for that of the value
 * @value: what it holds at first
 * @error: return location for a #GError, or %NULL
 *
 * Adds `var name = value`, a variable that lasts until the block ends.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_add_var (GTensorProgramBuilder *self,
                                 const gchar *name,
                                 GTensorDataType *data_type,
                                 GTensorExpression *value,
                                 GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (name != NULL, FALSE);
  GT_REQUIRE (data_type == NULL || GTENSOR_IS_DATA_TYPE (data_type), FALSE);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (value), FALSE);

  return add (GT_CALL ("add_var", error), self, GT_STATEMENT_VAR, name, data_type, &value, 1);
}

/**
 * gtensor_program_builder_add_assign:
 * @self: a #GTensorProgramBuilder
 * @name: a variable
 * @value: what it holds from then on
 * @error: return location for a #GError, or %NULL
 *
 * Adds `name = value`.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_add_assign (GTensorProgramBuilder *self,
                                    const gchar *name,
                                    GTensorExpression *value,
                                    GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (name != NULL, FALSE);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (value), FALSE);

  return add (GT_CALL ("add_assign", error), self, GT_STATEMENT_ASSIGN, name, NULL, &value, 1);
}

/**
 * gtensor_program_builder_add_store:
 * @self: a #GTensorProgramBuilder
 * @buffer: the name of a read-write or workgroup buffer
 * @index: an integer
 * @value: what to store
 * @error: return location for a #GError, or %NULL
 *
 * Adds `buffer[index] = value`, which does nothing where the index is out of range.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_add_store (GTensorProgramBuilder *self,
                                   const gchar *buffer,
                                   GTensorExpression *index,
                                   GTensorExpression *value,
                                   GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (buffer != NULL, FALSE);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (index), FALSE);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (value), FALSE);

  return add (GT_CALL ("add_store", error), self, GT_STATEMENT_STORE, buffer, NULL,
              (GTensorExpression *[]){ index, value }, 2);
}

/**
 * gtensor_program_builder_add_atomic:
 * @self: a #GTensorProgramBuilder
 * @atomic: from gtensor_program_builder_atomic()
 * @error: return location for a #GError, or %NULL
 *
 * Adds an atomic update whose result isn't needed.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_add_atomic (GTensorProgramBuilder *self,
                                    GTensorExpression *atomic,
                                    GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (atomic), FALSE);

  GtCall *call = GT_CALL ("add_atomic", error);

  if (((GtNode *) gt_expression_graph (atomic)->outputs->pdata[0])->kind != GT_NODE_ATOMIC)
    return gt_fail (call, INVALID_ARGUMENT,
                    "the expression is not an atomic; did you mean add_let or add_store?");
  return add (call, self, GT_STATEMENT_ATOMIC, NULL, NULL, &atomic, 1);
}

/**
 * gtensor_program_builder_add_barrier:
 * @self: a #GTensorProgramBuilder
 *
 * Adds `barrier()`, where each invocation waits for the rest of its workgroup, and from where on
 * it sees what they have stored.
 *
 * Since: 1.0
 */
void
gtensor_program_builder_add_barrier (GTensorProgramBuilder *self)
{
  g_return_if_fail (GTENSOR_IS_PROGRAM_BUILDER (self));

  gt_block_add (last_of (self->blocks), GT_STATEMENT_BARRIER, GT_NO_PLACE);
}

/**
 * gtensor_program_builder_add_return:
 * @self: a #GTensorProgramBuilder
 *
 * Adds `return`, which ends the invocation.
 *
 * Since: 1.0
 */
void
gtensor_program_builder_add_return (GTensorProgramBuilder *self)
{
  g_return_if_fail (GTENSOR_IS_PROGRAM_BUILDER (self));

  gt_block_add (last_of (self->blocks), GT_STATEMENT_RETURN, GT_NO_PLACE);
}

/**
 * gtensor_program_builder_add_break:
 * @self: a #GTensorProgramBuilder
 *
 * Adds `break`, which leaves the innermost loop.
 *
 * Since: 1.0
 */
void
gtensor_program_builder_add_break (GTensorProgramBuilder *self)
{
  g_return_if_fail (GTENSOR_IS_PROGRAM_BUILDER (self));

  gt_block_add (last_of (self->blocks), GT_STATEMENT_BREAK, GT_NO_PLACE);
}

/**
 * gtensor_program_builder_add_continue:
 * @self: a #GTensorProgramBuilder
 *
 * Adds `continue`, which goes on to the next pass of the innermost loop.
 *
 * Since: 1.0
 */
void
gtensor_program_builder_add_continue (GTensorProgramBuilder *self)
{
  g_return_if_fail (GTENSOR_IS_PROGRAM_BUILDER (self));

  gt_block_add (last_of (self->blocks), GT_STATEMENT_CONTINUE, GT_NO_PLACE);
}

/**
 * gtensor_program_builder_begin_if:
 * @self: a #GTensorProgramBuilder
 * @condition: a bool
 * @error: return location for a #GError, or %NULL
 *
 * Adds `if condition:`, and opens its block.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_begin_if (GTensorProgramBuilder *self,
                                  GTensorExpression *condition,
                                  GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (GTENSOR_IS_EXPRESSION (condition), FALSE);

  return add (GT_CALL ("begin_if", error), self, GT_STATEMENT_IF, NULL, NULL, &condition, 1);
}

/**
 * gtensor_program_builder_begin_else:
 * @self: a #GTensorProgramBuilder
 * @error: return location for a #GError, or %NULL
 *
 * Ends the open block of an if, and opens its `else:` block.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_begin_else (GTensorProgramBuilder *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);

  const GtStatement *owner =
      self->blocks->len > 1 ? last_of (self->blocks->pdata[self->blocks->len - 2]) : NULL;

  if (owner == NULL || owner->kind != GT_STATEMENT_IF || owner->body != last_of (self->blocks))
    return gt_fail (GT_CALL ("begin_else", error), INVALID_ARGUMENT,
                    "the open block is not the first of an if");
  self->blocks->pdata[self->blocks->len - 1] = owner->otherwise;
  return TRUE;
}

/**
 * gtensor_program_builder_begin_for:
 * @self: a #GTensorProgramBuilder
 * @name: a new name, for the counter
 * @range: (array length=n_range) (nullable): the stop; or the start, the stop and perhaps the step
 * @n_range: the length of @range
 * @error: return location for a #GError, or %NULL
 *
 * Adds `for name in range(...):`, and opens its block.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_begin_for (GTensorProgramBuilder *self,
                                   const gchar *name,
                                   GTensorExpression *const *range,
                                   gsize n_range,
                                   GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);
  GT_REQUIRE (name != NULL, FALSE);
  GT_REQUIRE (gt_are_expressions (range, n_range), FALSE);

  GtCall *call = GT_CALL ("begin_for", error);

  if (!gt_check_no_nulls (call, range, n_range))
    return FALSE;
  if (n_range < 1 || n_range > 3)
    return gt_fail (call, INVALID_ARGUMENT, "a range has one to three values, not %" G_GSIZE_FORMAT,
                    n_range);
  return add (call, self, GT_STATEMENT_FOR, name, NULL, range, n_range);
}

/**
 * gtensor_program_builder_end_block:
 * @self: a #GTensorProgramBuilder
 * @error: return location for a #GError, or %NULL
 *
 * Ends the open block of an if, an else or a loop.
 *
 * Returns: %TRUE on success
 *
 * Since: 1.0
 */
gboolean
gtensor_program_builder_end_block (GTensorProgramBuilder *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), FALSE);

  if (self->blocks->len == 1)
    return gt_fail (GT_CALL ("end_block", error), INVALID_ARGUMENT, "no block is open");
  g_ptr_array_steal_index (self->blocks, self->blocks->len - 1);
  return TRUE;
}

/**
 * gtensor_program_builder_to_string:
 * @self: a #GTensorProgramBuilder
 *
 * Prints what has been added so far, valid or not.
 *
 * Returns: (transfer full): the text
 *
 * Since: 1.0
 */
gchar *
gtensor_program_builder_to_string (GTensorProgramBuilder *self)
{
  g_return_val_if_fail (GTENSOR_IS_PROGRAM_BUILDER (self), NULL);

  return gt_listing_to_text (self->listing);
}

/**
 * gtensor_program_builder_build:
 * @self: a #GTensorProgramBuilder
 * @error: return location for a #GError, or %NULL
 *
 * Validates what has been added, as gtensor_program_parse() does. The places of faults are those
 * in gtensor_program_builder_to_string(). The builder stays as it is.
 *
 * Returns: (transfer full): the program, or %NULL on error
 *
 * Since: 1.0
 */
GTensorProgram *
gtensor_program_builder_build (GTensorProgramBuilder *self, GError **error)
{
  GT_REQUIRE (GTENSOR_IS_PROGRAM_BUILDER (self), NULL);

  GtCall *call = GT_CALL ("build", error);
  g_autofree gchar *text = NULL;

  if (self->blocks->len > 1)
    return gt_fail_null (call, INVALID_ARGUMENT,
                         "a block is still open; did you forget end_block?");
  text = gt_listing_to_text (self->listing);
  return gt_program_object_parse (call, text);
}
