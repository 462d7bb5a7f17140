#pragma once

/* The functions that emitted code calls. They are written in C in the files of library/, and a kernel's
 * source gets just those that it needs.
 *
 * A function whose name ends in _T serves every type that its file does, and one that ends in a type's
 * name serves that type. A function is instantiated by replacing these words, as a C++ template is:
 *
 *   T, N_BITS   the type, and its width
 *   S, U        the signed and the unsigned integer of that width
 *   W           an unsigned integer that holds U, and that C doesn't promote to int
 *   SPACE       the address space of a pointer
 *
 * For example, `T gt_square_T (T a) { return gt_multiply_T (a, a); }` becomes gt_square_i32, and brings
 * in gt_multiply_i32. A function on one line is short enough for the emitter to write in place. Its
 * parameters must be called a, b and c. */

#include "backends/gpu/emit/emit.h"

typedef struct
{
  GTensorDialect dialect;
  GtEmulation emulation;
  /* The instantiated functions, each after those that it calls, and their names. */
  GString *text;
  GHashTable *defined;
} GtDeviceLibrary;

void gt_device_library_init (GtDeviceLibrary *self, GTensorDialect dialect, GtEmulation emulation);
void gt_device_library_clear (GtDeviceLibrary *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtDeviceLibrary, gt_device_library_clear)

/* One use of a function, such as "square" for GT_I32. */
typedef struct
{
  const gchar *name;
  GtType type;
  /* Each must be safe to repeat, and to put beside any operator. */
  const gchar *operands[GT_MAX_ARITY];
  gboolean is_in_workgroup;
} GtFunctionUse;

/* Each operation has a function for every type that it computes in, except complex types and, for some
 * operations, an emulated f64. */
gboolean gt_device_library_has (const GtDeviceLibrary *self, const gchar *name, GtType type);

/* Appends a call of the function. */
void gt_device_library_call (GtDeviceLibrary *self, GString *out, GtFunctionUse use);

/* The same, or for a function of one line, its expression, which may need brackets. */
void gt_device_library_apply (GtDeviceLibrary *self, GString *out, GtFunctionUse use);

/* What qualifies a pointer, with a space after it if it isn't empty. */
const gchar *gt_address_space (GTensorDialect dialect, gboolean is_in_workgroup);
