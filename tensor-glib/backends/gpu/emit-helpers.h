#pragma once

/* The functions that emitted code calls. Each is written out from its template on first use. */

#include "backends/gpu/emit.h"

/* In a template's text,
 *
 *   $a $b $c    are the operands
 *   $T $B       are the type, and its width in bits
 *   $U $W       are its unsigned twin, and the unsigned type that C doesn't promote to int
 *   $M $Q       are the type of an element in memory, and the address space
 *   $A          starts the name of an OpenCL atomic
 *   $name       calls the helper of that name for the same type; $name:f32 for another
 *   @name       calls the device's own mathematical function
 */
typedef struct
{
  const gchar *name;
  /* A bit for each GtType that it serves. */
  guint types;
  /* An expression, or the lines of a function's body. */
  const gchar *text;
  /* Where that differs in CUDA. */
  const gchar *cuda_text;
  /* As "result (parameters)". NULL for a row of the operation table. */
  const gchar *signature;
} GtTemplate;

/* The first that fits. There is one for every type that an operation computes in, but complex
 * ones and an emulated f64. */
const GtTemplate *gt_find_template (const gchar *name, GtType type, GtEmulation emulation);

typedef struct
{
  GTensorDialect dialect;
  GtEmulation emulation;
  /* The definitions so far, each after those that it calls, and their names. */
  GString *text;
  GHashTable *defined;
} GtHelpers;

void gt_helpers_init (GtHelpers *self, GTensorDialect dialect, GtEmulation emulation);
void gt_helpers_clear (GtHelpers *self);

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC (GtHelpers, gt_helpers_clear)

/* One use of a template. */
typedef struct
{
  GtType type;
  /* Each must be safe to repeat, and to put beside any operator. */
  const gchar *operands[GT_MAX_ARITY];
  gboolean is_in_workgroup;
} GtTemplateUse;

/* Appends @text with its placeholders filled in. */
void gt_helpers_expand (GtHelpers *self, GString *out, const gchar *text, const GtTemplateUse *use);

/* Appends an expression that gives the result of the template called @name. */
void gt_helpers_apply (GtHelpers *self, GString *out, const gchar *name, const GtTemplateUse *use);
