#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <gio/gio.h>
#include <tensor-glib/gtensor-expression.h>

G_BEGIN_DECLS

/**
 * GTensorBufferKind:
 * @GTENSOR_BUFFER_KIND_READ: the elements of a tensor, to load
 * @GTENSOR_BUFFER_KIND_READ_WRITE: the elements of a tensor, to load and store
 * @GTENSOR_BUFFER_KIND_UNIFORM: one number, the same for every invocation
 * @GTENSOR_BUFFER_KIND_WORKGROUP: memory that the invocations of one workgroup share
 *
 * What a buffer of a #GTensorProgram holds, and who may change it.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_BUFFER_KIND_READ,
  GTENSOR_BUFFER_KIND_READ_WRITE,
  GTENSOR_BUFFER_KIND_UNIFORM,
  GTENSOR_BUFFER_KIND_WORKGROUP,
} GTensorBufferKind;

/**
 * GTensorDialect:
 * @GTENSOR_DIALECT_OPENCL: OpenCL C 1.2
 * @GTENSOR_DIALECT_CUDA: CUDA C, as NVRTC compiles it
 *
 * A language that a #GTensorProgram can be translated to.
 *
 * Since: 1.0
 */
typedef enum
{
  GTENSOR_DIALECT_OPENCL,
  GTENSOR_DIALECT_CUDA,
} GTensorDialect;

#define GTENSOR_TYPE_PROGRAM (gtensor_program_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorProgram, gtensor_program, GTENSOR, PROGRAM, GObject)

GTENSOR_API
GTensorProgram *gtensor_program_parse (const gchar *text, GError **error);

GTENSOR_API
gchar **gtensor_program_validate (const gchar *text);

GTENSOR_API
gchar *gtensor_program_to_string (GTensorProgram *self);

GTENSOR_API
gboolean gtensor_program_equal (GTensorProgram *self, GTensorProgram *other);

GTENSOR_API
const gint64 *gtensor_program_get_workgroup_size (GTensorProgram *self, gsize *n_axes);

GTENSOR_API
gchar **gtensor_program_get_buffer_names (GTensorProgram *self);

GTENSOR_API
GTensorBufferKind
gtensor_program_get_buffer_kind (GTensorProgram *self, const gchar *name, GError **error);

GTENSOR_API
GTensorDataType *
gtensor_program_get_buffer_data_type (GTensorProgram *self, const gchar *name, GError **error);

GTENSOR_API
gboolean gtensor_program_launch (GTensorProgram *self,
                                 const gint64 *n_groups,
                                 gsize n_axes,
                                 const gchar *const *names,
                                 gsize n_names,
                                 GTensor *const *tensors,
                                 gsize n_tensors,
                                 GCancellable *cancellable,
                                 GError **error);

GTENSOR_API
void gtensor_program_launch_async (GTensorProgram *self,
                                   const gint64 *n_groups,
                                   gsize n_axes,
                                   const gchar *const *names,
                                   gsize n_names,
                                   GTensor *const *tensors,
                                   gsize n_tensors,
                                   GCancellable *cancellable,
                                   GAsyncReadyCallback callback,
                                   gpointer user_data);

GTENSOR_API
gboolean gtensor_program_launch_finish (GTensorProgram *self, GAsyncResult *result, GError **error);

GTENSOR_API
gchar *gtensor_program_to_source (GTensorProgram *self, GTensorDialect dialect, GError **error);

G_END_DECLS
