#pragma once

/* How an operation is declared. Everything that must know an operation reads its declaration: the
 * public function, calls by name, the backward pass, and through build-aux/declarations.py the
 * bindings, the reference and the tests.
 *
 *   GT_DECLARE (diff, ((tensor, self), (axis, axis, -1), (integer, order, 1)))
 *   {
 *     return ...;
 *   }
 *
 *   GTensor *
 *   gtensor_diff (GTensor *self, gint axis, gint64 order, GError **error)
 *   {
 *     return GT_INVOKE (diff, self, axis, order);
 *   }
 *
 * Each parameter is (kind, name) or (kind, name, default), and is named as in the public function.
 * The block is the operation's definition, in other operations or in a back end's jobs. It is an
 * ordinary function of `call` and the parameters, which gt_invoke() has checked by their kinds.
 * Initializers for the last members of GtDeclaration may follow the parameters.
 *
 * The definition also gives the operation's inference and, usually, its gradient. gt_infer() runs it on
 * tensors that have no elements, and a backward pass goes through the steps that it took. */

#include "core/record.h"

#define GT_MAX_PARAMETERS 10

#define GT_LIST_OF(type)                                                                           \
  struct                                                                                           \
  {                                                                                                \
    type const *items;                                                                             \
    gsize length;                                                                                  \
  }

typedef GT_LIST_OF (GTensor *) GtTensors;
typedef GT_LIST_OF (gint64) GtIntegers;
typedef GT_LIST_OF (gdouble) GtDoubles;
typedef GT_LIST_OF (gint) GtAxisList;
typedef GT_LIST_OF (const gchar *) GtStrings;

/* Axes whose order doesn't matter. A caller gives the list, and gt_invoke() adds those to @mask. */
typedef struct
{
  const gint *items;
  gsize length;
  GtAxes mask;
} GtAxisSet;

#define GT_AXIS_SET(items, length) ((GtAxisSet){ items, length, 0 })
#define GT_ALL_AXES ((GtAxisSet){ NULL, 0, GT_EVERY_AXIS })

/* One argument. Its members are the kinds of parameter. A pointer may be NULL if that is its default. */
typedef union
{
  GTensor *tensor; /* checked to be usable */
  GtTensors tensors;
  gint axis;            /* of the first tensor: checked, and counted from the start */
  GtAxisSet axis_set;   /* of the first tensor: checked */
  gint loose_axis;      /* of the result, say, so the definition checks it */
  GtAxisList axis_list; /* in order, and the definition checks them */
  gint64 integer;
  GtIntegers integers;
  gdouble number;
  GtDoubles numbers;
  gboolean flag;
  guint choice; /* a member of a public enumeration */
  GTensorDataType *data_type;
  GTensorDevice *device; /* replaced by gt_device_of() it */
  const GTensorScalar *scalar;
  const gchar *text;
  GtStrings names;
  gpointer object;  /* its public function checks the class */
  GTensor **result; /* where to put a further result, or NULL if that isn't wanted */
  GTensor **list;   /* only as what an operation gives */
} GtArgument;

typedef enum
{
  GT_KIND_none,
  GT_KIND_tensor,
  GT_KIND_tensors,
  GT_KIND_axis,
  GT_KIND_axis_set,
  GT_KIND_loose_axis,
  GT_KIND_axis_list,
  GT_KIND_integer,
  GT_KIND_integers,
  GT_KIND_number,
  GT_KIND_numbers,
  GT_KIND_flag,
  GT_KIND_choice,
  GT_KIND_data_type,
  GT_KIND_device,
  GT_KIND_scalar,
  GT_KIND_text,
  GT_KIND_names,
  GT_KIND_object,
  GT_KIND_result,
  GT_KIND_list,
} GtArgumentKind;

typedef struct
{
  GtArgumentKind kind;
  const gchar *name;
  gboolean has_default;
  /* Whether that default is NULL. */
  gboolean is_nullable;
} GtParameter;

typedef struct _GtDeclaration GtDeclaration;

/* An operation with its checked arguments, as a definition sees it in `invocation`. */
typedef struct
{
  const GtDeclaration *declaration;
  const GtArgument *arguments;
} GtInvocation;

struct _GtDeclaration
{
  const gchar *name;
  /* They end with a kind of GT_KIND_none. */
  const GtParameter *parameters;
  /* A tensor, a list of them, or for a write to its first operand, a flag of success. */
  GtArgumentKind gives;
  GtArgument (*define) (GtCall *call, const GtInvocation *invocation);
  void (*set_defaults) (GtArgument *arguments);

  /* A rule to use in place of the definition's steps, which then aren't recorded. Its inputs are the
   * tensor parameters. It is given those and then the results as saved tensors, and the arguments as
   * its record's data, though not what they point to. */
  GtRule gradient;
  /* For each tensor parameter, the names of the tensors that its gradient reads, with spaces between.
   * "out" stands for all the results. Other tensors aren't saved. */
  const gchar *reads[GT_MAX_PARAMETERS];

  /* For a composite operation, its value as the text of an expression, and optionally the gradient of
   * each tensor parameter as another. ops/evaluate/composite.h says how to write and run them. */
  const gchar *formula;
  const gchar *derivatives[GT_MAX_PARAMETERS];
  /* Whether that value has the shape of the first tensor. A back end's kernel can then run without the
   * formula being checked first, which matters to small calls. */
  gboolean keeps_shape;

  /* Whether the shape of a result, or of the part that is written, depends on elements, so that it
   * can't be inferred. */
  gboolean has_dynamic_shape;
};

/* Checks @arguments, runs the definition and records the gradient. It does nothing once the call has
 * failed. An argument that is no value of its kind is a critical, as in any GLib function. */
GtArgument gt_invoke (GtCall *call, const GtDeclaration *declaration, GtArgument *arguments);

/* Beside the declaration, these make invoke_NAME (call, ...), with which other definitions in the file
 * use the operation. */
#define GT_DECLARE(...) GT_DECLARE_GIVING (tensor, __VA_ARGS__)
#define GT_DECLARE_LIST(...) GT_DECLARE_GIVING (list, __VA_ARGS__)
#define GT_DECLARE_WRITE(...) GT_DECLARE_GIVING (flag, __VA_ARGS__)

/* A step of a public operation, which can't be called by name and which no binding sees. */
#define GT_DECLARE_INTERNAL(...) GT_DECLARE (__VA_ARGS__)

/* The whole body of a public function, whose last parameter is `error`. If that is a GTensorRefScope,
 * the scope is given the results. The second form has another @name in its messages. */
#define GT_INVOKE(op, ...) enter_##op (GT_CALL (#op, error), __VA_ARGS__)
#define GT_INVOKE_AS(op, name, ...) enter_##op (GT_CALL (name, error), __VA_ARGS__)

#include "core/declaration-macros.h"
#include "core/invoke.h"
