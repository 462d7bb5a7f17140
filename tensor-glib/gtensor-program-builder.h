#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-program.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_PROGRAM_BUILDER (gtensor_program_builder_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (
    GTensorProgramBuilder, gtensor_program_builder, GTENSOR, PROGRAM_BUILDER, GObject)

GTENSOR_API
GTensorExpression *gtensor_program_builder_parse_value (const gchar *text, GError **error);

GTENSOR_API
GTensorExpression *
gtensor_program_builder_element (const gchar *buffer, GTensorExpression *index, GError **error);

GTENSOR_API
GTensorExpression *gtensor_program_builder_buffer_length (const gchar *buffer, GError **error);

GTENSOR_API
GTensorExpression *gtensor_program_builder_id (const gchar *name, gint axis, GError **error);

GTENSOR_API
GTensorExpression *gtensor_program_builder_bitcast (GTensorExpression *value,
                                                    GTensorDataType *data_type,
                                                    GError **error);

GTENSOR_API
GTensorExpression *gtensor_program_builder_atomic (const gchar *name,
                                                   const gchar *buffer,
                                                   GTensorExpression *const *operands,
                                                   gsize n_operands,
                                                   GError **error);

GTENSOR_API
GTensorProgramBuilder *gtensor_program_builder_new (void);

GTENSOR_API
gboolean gtensor_program_builder_set_workgroup_size (GTensorProgramBuilder *self,
                                                     const gint64 *size,
                                                     gsize n_axes,
                                                     GError **error);

GTENSOR_API
gboolean gtensor_program_builder_add_buffer (GTensorProgramBuilder *self,
                                             const gchar *name,
                                             GTensorBufferKind kind,
                                             GTensorDataType *data_type,
                                             gint64 length,
                                             GError **error);

GTENSOR_API
gboolean gtensor_program_builder_add_let (GTensorProgramBuilder *self,
                                          const gchar *name,
                                          GTensorDataType *data_type,
                                          GTensorExpression *value,
                                          GError **error);

GTENSOR_API
gboolean gtensor_program_builder_add_var (GTensorProgramBuilder *self,
                                          const gchar *name,
                                          GTensorDataType *data_type,
                                          GTensorExpression *value,
                                          GError **error);

GTENSOR_API
gboolean gtensor_program_builder_add_assign (GTensorProgramBuilder *self,
                                             const gchar *name,
                                             GTensorExpression *value,
                                             GError **error);

GTENSOR_API
gboolean gtensor_program_builder_add_store (GTensorProgramBuilder *self,
                                            const gchar *buffer,
                                            GTensorExpression *index,
                                            GTensorExpression *value,
                                            GError **error);

GTENSOR_API
gboolean gtensor_program_builder_add_atomic (GTensorProgramBuilder *self,
                                             GTensorExpression *atomic,
                                             GError **error);

GTENSOR_API
void gtensor_program_builder_add_barrier (GTensorProgramBuilder *self);

GTENSOR_API
void gtensor_program_builder_add_return (GTensorProgramBuilder *self);

GTENSOR_API
void gtensor_program_builder_add_break (GTensorProgramBuilder *self);

GTENSOR_API
void gtensor_program_builder_add_continue (GTensorProgramBuilder *self);

GTENSOR_API
gboolean gtensor_program_builder_begin_if (GTensorProgramBuilder *self,
                                           GTensorExpression *condition,
                                           GError **error);

GTENSOR_API
gboolean gtensor_program_builder_begin_else (GTensorProgramBuilder *self, GError **error);

GTENSOR_API
gboolean gtensor_program_builder_begin_for (GTensorProgramBuilder *self,
                                            const gchar *name,
                                            GTensorExpression *const *range,
                                            gsize n_range,
                                            GError **error);

GTENSOR_API
gboolean gtensor_program_builder_end_block (GTensorProgramBuilder *self, GError **error);

GTENSOR_API
gchar *gtensor_program_builder_to_string (GTensorProgramBuilder *self);

GTENSOR_API
GTensorProgram *gtensor_program_builder_build (GTensorProgramBuilder *self, GError **error);

G_END_DECLS
