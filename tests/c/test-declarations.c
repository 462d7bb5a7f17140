/* Every declared operation, with arguments drawn from the kinds and defaults of its parameters. A new
 * operation is tested with no edit here. */

#include "ops/evaluate/formula.h"
#include "registry/registry.h"
#include "support.h"

#include <string.h>

#define N_DRAWS (g_test_thorough () ? 10000 : 300)
/* An operation that few arguments suit gets up to this many, until it has been seen to work. */
#define MAX_DRAWS 50000

#define PICK(rand, array) (array)[g_rand_int_range (rand, 0, G_N_ELEMENTS (array))]
#define LIST(type, ...)                                                                            \
  {                                                                                                \
    ARRAY (const type, __VA_ARGS__)                                                                \
  }

/* The elements of a draw's tensors. Each draw is run with all of these, so that a fault of the elements
 * (a singular matrix, a wrong index) can be told from one of the types and shapes. */
typedef enum
{
  FILL_ZEROS,
  FILL_IDENTITY,
  FILL_RAMP,
  N_FILLS
} Fill;

typedef struct
{
  gsize rank;
  gint64 shape[4];
  /* NULL for the draw's own type. */
  const gchar *type;
} Form;

static const Form forms[] = { { 0, { 0 }, NULL },          { 1, { 4 }, NULL },
                              { 1, { 3 }, NULL },          { 2, { 4, 4 }, NULL },
                              { 2, { 3, 4 }, NULL },       { 2, { 0, 4 }, NULL },
                              { 2, { 4, 1 }, NULL },       { 3, { 2, 4, 4 }, NULL },
                              { 4, { 2, 4, 4, 4 }, NULL }, { 1, { 4 }, "i64" },
                              { 2, { 4, 4 }, "i64" },      { 1, { 4 }, "bool" },
                              { 2, { 4, 4 }, "bool" } };

/* The arguments of one call. The same seed gives the same ones, but for the elements. */
typedef struct
{
  GRand *rand;
  Fill fill;
  GtType type;
  gboolean has_names;
  const Form *last_form;

  GtArgument arguments[GT_MAX_PARAMETERS];
  GTensor *list[3];
  GTensor *results[GT_MAX_PARAMETERS];
  GPtrArray *objects;
} Draw;

static gboolean
one_in (Draw *self, gint n)
{
  return g_rand_int_range (self->rand, 0, n) == 0;
}

static gpointer
keep (Draw *self, gpointer object)
{
  g_ptr_array_add (self->objects, object);
  return object;
}

static GTensor *
make_tensor (Draw *self, const Form *form)
{
  static const gchar *const names[] = { "n", "c", "h", "w" };
  gint64 size = gt_product (form->shape, (gint) form->rank);
  GtType type = self->type;
  GtLayout layout;
  GTensor *tensor;

  gt_layout_init (&layout, 0);
  for (gsize axis = 0; axis < form->rank; axis++)
    gt_layout_append (&layout, form->shape[axis], 0,
                      self->has_names ? names[4 - form->rank + axis] : NULL);
  if (form->type != NULL)
    gt_look_up_type (form->type, &type);
  tensor = gt_tensor_allocate (GT_CALL ("", NULL), gtensor_device_get_cpu (), type, &layout, TRUE);
  for (gint64 i = 0; i < size && self->fill != FILL_ZEROS; i++)
    gt_scalar_store (&GT_INT64 (self->fill == FILL_RAMP ? i + 1 : i % 16 % 5 == 0), type,
                     gt_array_data (&tensor->array) + i * gt_type_size (type));
  return keep (self, tensor);
}

/* Many operations want tensors that are alike, so the last form often comes again. */
static GTensor *
draw_tensor (Draw *self)
{
  if (one_in (self, 16))
    return keep (self, one_in (self, 2) ? gtensor_literal_int64 (1) : gtensor_literal_double (0.5));
  if (self->last_form == NULL || one_in (self, 2))
    self->last_form = &PICK (self->rand, forms);
  return make_tensor (self, self->last_form);
}

/* A declaration doesn't give an object's class, so this goes by the parameter's name. */
static gpointer
draw_object (Draw *self, const gchar *name)
{
  GTensorSubscript *subscript;

  if (!g_str_equal (name, "subscript"))
    return keep (self, gtensor_generator_new (1));
  subscript = keep (self, gtensor_subscript_new ());
  gtensor_subscript_add_tensor (subscript, draw_tensor (self));
  return subscript;
}

static const gint axes[] = { 0, 1, -1, -2 };
static const gint64 integers[] = { -1, 0, 1, 1, 2, 2, 4 };
static const gdouble numbers[] = { 0, 0.25, 0.5, 1, 2 };
static const gchar *const texts[] = { "ij,jk->ik", "ii", "...i,...i", "w" };
static const GtType types[] = { GT_F32, GT_F32, GT_F64, GT_BF16, GT_I16, GT_U8, GT_BOOL, GT_C64 };
static const GTensorScalar scalars[] = { { GT_I64, { .int64 = 1 } }, { GT_F64, { .real = 0.5 } } };
static const GtAxisList axis_lists[] = {
  { NULL, 0 }, LIST (gint, 0), LIST (gint, -1), LIST (gint, 1, 0)
};
static const GtIntegers integer_lists[] = {
  { NULL, 0 },         LIST (gint64, 1),    LIST (gint64, 2),         LIST (gint64, -1),
  LIST (gint64, 2, 2), LIST (gint64, 4, 4), LIST (gint64, 1, 0, 2, 1)
};
static const GtDoubles number_lists[] = { LIST (gdouble, 0.5), LIST (gdouble, 0.25, 0.75) };
static const GtStrings name_lists[] = { LIST (gchar *, "w"), LIST (gchar *, "w", "h") };

static GtArgument
draw_argument (Draw *self, const GtParameter *parameter, gint position)
{
  GtAxisList listed = PICK (self->rand, axis_lists);

  switch (parameter->kind)
    {
    case GT_KIND_tensor:
      return (GtArgument){ .tensor = draw_tensor (self) };
    case GT_KIND_tensors:
      for (gsize i = 0; i < G_N_ELEMENTS (self->list); i++)
        self->list[i] = draw_tensor (self);
      return (GtArgument){ .tensors = { self->list, g_rand_int_range (self->rand, 0, 4) } };
    case GT_KIND_axis:
    case GT_KIND_loose_axis:
      return (GtArgument){ .axis = PICK (self->rand, axes) };
    case GT_KIND_axis_set:
      return (GtArgument){ .axis_set = GT_AXIS_SET (listed.items, listed.length) };
    case GT_KIND_axis_list:
      return (GtArgument){ .axis_list = listed };
    case GT_KIND_integer:
      return (GtArgument){ .integer = PICK (self->rand, integers) };
    case GT_KIND_integers:
      return (GtArgument){ .integers = PICK (self->rand, integer_lists) };
    case GT_KIND_number:
      return (GtArgument){ .number = PICK (self->rand, numbers) };
    case GT_KIND_numbers:
      return (GtArgument){ .numbers = PICK (self->rand, number_lists) };
    case GT_KIND_flag:
      return (GtArgument){ .flag = one_in (self, 2) };
    case GT_KIND_choice:
      return (GtArgument){ .choice = g_rand_int_range (self->rand, 0, 6) };
    case GT_KIND_data_type:
      return (GtArgument){ .data_type = gt_type_object (PICK (self->rand, types)) };
    case GT_KIND_device:
      return (GtArgument){ .device = gtensor_device_get_cpu () };
    case GT_KIND_scalar:
      return (GtArgument){ .scalar = &PICK (self->rand, scalars) };
    case GT_KIND_text:
      return (GtArgument){ .text = PICK (self->rand, texts) };
    case GT_KIND_names:
      return (GtArgument){ .names = PICK (self->rand, name_lists) };
    case GT_KIND_object:
      return (GtArgument){ .object = draw_object (self, parameter->name) };
    case GT_KIND_result:
      return (GtArgument){ .result = &self->results[position] };
    default:
      g_assert_not_reached ();
    }
}

static void
draw_init (Draw *self, const GtDeclaration *declaration, guint32 seed, Fill fill)
{
  static GRand *rand;

  rand = rand != NULL ? rand : g_rand_new ();
  g_rand_set_seed (rand, seed);
  *self = (Draw){ rand, fill, PICK (rand, types),
                  .objects = g_ptr_array_new_with_free_func (g_object_unref) };
  self->has_names = one_in (self, 3);
  declaration->set_defaults (self->arguments);
  for (gint i = 0; declaration->parameters[i].kind != GT_KIND_none; i++)
    if (!declaration->parameters[i].has_default || one_in (self, 3))
      self->arguments[i] = draw_argument (self, &declaration->parameters[i], i);
}

/* What inference must get right of a call. */
typedef struct
{
  GError *error;
  /* The type, shape and names of each result. */
  GString *results;
} Outcome;

static void
outcome_clear (Outcome *self)
{
  g_clear_error (&self->error);
  g_string_free (self->results, TRUE);
}

/* Takes over @tensor. */
static void
describe (GString *text, GTensor *tensor)
{
  if (tensor == NULL)
    return;
  g_string_append_printf (text, "%s %s %s; ", gt_type_name (tensor->array.type),
                          GT_SHAPE (&tensor->array), GT_NAMES (tensor->names, tensor->array.rank));
  g_object_unref (tensor);
}

static void
assert_untouched (gpointer object, gpointer unused)
{
  if (GTENSOR_IS_GENERATOR (object))
    g_assert_cmpuint (gtensor_generator_get_counter (object), ==, 0);
  else if (GTENSOR_IS_TENSOR (object))
    g_assert_cmpuint (gt_tensor_version (object), ==, 0);
}

static Outcome
run (const GtDeclaration *declaration, guint32 seed, Fill fill, gboolean infers)
{
  Outcome outcome = { NULL, g_string_new (NULL) };
  GtCall *call = GT_CALL (declaration->name, &outcome.error);
  GtArgument given;
  Draw draw;

  draw_init (&draw, declaration, seed, fill);
  given = infers ? gt_infer (call, declaration, draw.arguments)
                 : gt_invoke (call, declaration, draw.arguments);
  if ((declaration->gives == GT_KIND_flag ? given.flag : given.object != NULL) == call->failed)
    FAIL ("%s, draw %u: it must give either a result or an error", declaration->name, seed);
  if (declaration->gives == GT_KIND_tensor)
    describe (outcome.results, given.tensor);
  else if (declaration->gives == GT_KIND_list)
    {
      for (gsize i = 0; given.list != NULL && given.list[i] != NULL; i++)
        describe (outcome.results, g_object_ref (given.list[i]));
      g_clear_pointer (&given.list, gtensor_list_free);
    }
  for (gint i = 0; i < GT_MAX_PARAMETERS; i++)
    describe (outcome.results, draw.results[i]);
  if (infers)
    g_ptr_array_foreach (draw.objects, assert_untouched, NULL);
  g_ptr_array_unref (draw.objects);
  return outcome;
}

static const gchar *
to_text (const Outcome *self)
{
  return self->error != NULL ? self->error->message : self->results->str;
}

static gboolean
are_same (const Outcome *one, const Outcome *other)
{
  if (one->error != NULL)
    return g_error_matches (other->error, one->error->domain, one->error->code);
  return other->error == NULL && g_string_equal (one->results, other->results);
}

static gboolean
lacks_lapack (const Outcome *self)
{
  return self->error != NULL && strstr (self->error->message, "option 'lapack'") != NULL;
}

/* Inference must agree with the operation on every fill that works, and on at least one fill. */
static gboolean
check_inference (const GtDeclaration *declaration, guint32 seed, const Outcome *real)
{
  Outcome inferred = run (declaration, seed, FILL_RAMP, TRUE);
  gboolean agrees = FALSE;
  Fill fill = 0;

  for (; fill < N_FILLS && (real[fill].error != NULL || are_same (&real[fill], &inferred)); fill++)
    agrees |= are_same (&real[fill], &inferred) || lacks_lapack (&real[fill]);
  agrees &= fill == N_FILLS;
  if (!agrees)
    FAIL ("%s, draw %u: inferred \"%s\", but got \"%s\"", declaration->name, seed,
          to_text (&inferred), to_text (&real[fill % N_FILLS]));
  outcome_clear (&inferred);
  return agrees;
}

/* A write has no result, so there it is whether the values fit that shows a dynamic shape. */
static gboolean
shapes_differ (const Outcome *one, const Outcome *other)
{
  return one->error == NULL && !are_same (one, other)
         && (other->error == NULL || other->error->code == GTENSOR_ERROR_SHAPE);
}

static void
test_declaration (gconstpointer data)
{
  const GtDeclaration *declaration = data;
  gboolean has_worked = FALSE;
  gboolean has_varied = FALSE;
  gboolean is_sound = TRUE;

  for (guint32 seed = 0;
       is_sound && seed < MAX_DRAWS
       && (seed < N_DRAWS || !has_worked || has_varied != declaration->has_dynamic_shape);
       seed++)
    {
      Outcome real[N_FILLS];

      for (Fill fill = 0; fill < N_FILLS; fill++)
        {
          real[fill] = run (declaration, seed, fill, FALSE);
          has_worked |= real[fill].error == NULL || lacks_lapack (&real[fill]);
        }
      if (declaration->has_dynamic_shape)
        has_varied |= shapes_differ (&real[FILL_IDENTITY], &real[FILL_ZEROS])
                      || shapes_differ (&real[FILL_RAMP], &real[FILL_ZEROS]);
      else
        is_sound = check_inference (declaration, seed, real);
      for (Fill fill = 0; fill < N_FILLS; fill++)
        outcome_clear (&real[fill]);
    }
  if (is_sound && !has_worked)
    FAIL ("%s works with none of the arguments here; add some that suit it", declaration->name);
  if (declaration->has_dynamic_shape)
    {
      Outcome refusal = run (declaration, 0, FILL_RAMP, TRUE);

      g_assert_error (refusal.error, GTENSOR_ERROR, GTENSOR_ERROR_NOT_SUPPORTED);
      outcome_clear (&refusal);
      if (!has_varied)
        FAIL ("%s is said to have a dynamic shape, yet none varies", declaration->name);
    }
}

/* Whatever can be called by name is given 10^15 elements that require a gradient. */
static void
test_huge (void)
{
  g_autoptr (GTensor) one = SUCCEEDS (gtensor_ones (GTENSOR_F32, SHAPE (1), &error));
  g_autoptr (GTensor) huge = NULL;
  guint64 in_use = gtensor_get_memory_in_use ();
  gint n_inferred = 0;

  SUCCEEDS (gtensor_set_requires_grad (one, TRUE, &error));
  huge = SUCCEEDS (gtensor_broadcast_to (one, SHAPE (100000, 100000, 100000), &error));
  for (const GtDeclaration *const *each = gt_declarations; *each != NULL; each++)
    {
      GtArgument arguments[GT_MAX_PARAMETERS] = { 0 };
      g_autoptr (GTensor) result = NULL;
      g_autoptr (GError) error = NULL;
      gsize least, most;

      if (!gt_can_call_by_name (*each, &least, &most))
        continue;
      (*each)->set_defaults (arguments);
      for (gint i = 0; (*each)->parameters[i].kind != GT_KIND_none; i++)
        if ((*each)->parameters[i].kind == GT_KIND_tensor && !(*each)->parameters[i].has_default)
          arguments[i].tensor = huge;
      result = gt_infer (GT_CALL ((*each)->name, &error), *each, arguments).tensor;
      if (g_error_matches (error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY))
        FAIL ("%s", error->message);
      g_assert_cmpuint (gtensor_get_memory_in_use (), ==, in_use);
      g_assert_true (result == NULL || !gtensor_get_requires_grad (result));
      n_inferred += result != NULL;
    }
  g_assert_cmpint (n_inferred, >, 100);
}

static void
test_misspelt_formula (gconstpointer formula)
{
  g_autoptr (GTensor) x = gtensor_literal_double (1);
  g_autoptr (GError) error = NULL;

  g_assert_null (GT_COMPUTE (GT_CALL ("elu", &error), formula, GT_TENSOR ("x", x)));
  g_assert_error (error, GTENSOR_ERROR, GTENSOR_ERROR_SYNTAX);
  g_assert_cmpstr (error->message, ==, "elu: its formula has the unknown name 'alpah'");
}

int
main (int argc, char **argv)
{
  g_test_init (&argc, &argv, NULL);
  g_test_add_func ("/declarations/huge", test_huge);
  g_test_add_data_func ("/declarations/misspelt/input", "x * alpah", test_misspelt_formula);
  g_test_add_data_func ("/declarations/misspelt/call", "alpah(x)", test_misspelt_formula);
  for (const GtDeclaration *const *each = gt_declarations; *each != NULL; each++)
    {
      g_autofree gchar *path = g_strconcat ("/declarations/each/", (*each)->name, NULL);

      g_test_add_data_func (path, *each, test_declaration);
    }
  return g_test_run ();
}
