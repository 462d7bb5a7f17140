/* The Ruby layer's quick way into the library: one Ruby method that calls any public function.
 *
 * Ruby-GNOME works out how to convert each argument at every call, and a number or a subscript must
 * first become a Ruby object of its own, by further calls. Here x[1] = 2.0 is the single call
 *
 *   Direct.invoke(address_of_gtensor_write_at, "btxt", limit, x, [1], 2.0)
 *
 * whose string has a letter for the result and then one for each parameter. The layer has already
 * checked the values. bindings/ruby/tensor-glib/direct.rb makes the strings, from the typelib.
 *
 * Neither the library nor the gem is built with Ruby's headers. So this file uses only functions
 * that Ruby and Ruby-GNOME export, and knows nothing of how a Ruby value is laid out.
 *
 * Ruby raises by longjmp, which skips cleanups. No Ruby function is called while the library is at
 * work, and the library's error is raised only after the arguments have been freed. */

#include <dlfcn.h>
#include <math.h>
#include <tensor-glib/tensor-glib.h>

/* Ruby's VALUE. */
typedef guintptr Value;

/* Enough for direct.rb's MAX_PARAMETERS lists, with their lengths, and the error. */
#define MAX_ARGUMENTS 25
/* As in subscripts.rb, which makes a tensor of any more. */
#define MAX_INDICES 64

/* These are exported for the Ruby layer, which is installed with the library. They are no part of
 * the API. */
GTENSOR_API gboolean gtensor_private_always_stop (gpointer unused);
GTENSOR_API gboolean gtensor_private_define_methods (Value owner, Value nil, Value yes, Value no);

#define RUBY_FUNCTIONS(X)                                                                          \
  X (Value, rb_ary_entry, (Value, glong))                                                          \
  X (Value, rb_ary_new, (void) )                                                                   \
  X (Value, rb_ary_push, (Value, Value))                                                           \
  X (Value, rb_dbl_complex_new, (gdouble, gdouble))                                                \
  X (void, rb_define_singleton_method, (Value, const gchar *, GCallback, gint))                    \
  X (void, rb_exc_raise, (Value))                                                                  \
  X (Value, rb_float_new, (gdouble))                                                               \
  X (Value, rb_ll2inum, (long long) )                                                              \
  X (gdouble, rb_num2dbl, (Value))                                                                 \
  X (long long, rb_num2ll, (Value))                                                                \
  X (Value, rb_obj_class, (Value))                                                                 \
  X (gchar *, rb_string_value_cstr, (Value *) )                                                    \
  X (Value, rb_ull2inum, (unsigned long long) )                                                    \
  X (Value, rbgerr_gerror2exception, (GError *) )                                                  \
  X (gpointer, rbgobj_instance_from_ruby_object, (Value))                                          \
  X (gpointer, rbgobj_get_gobject, (Value))                                                        \
  X (Value, rbgobj_get_ruby_object_from_gobject, (gpointer, gboolean))

static struct
{
#define DECLARE(result, name, parameters) result (*name) parameters;
  RUBY_FUNCTIONS (DECLARE)
#undef DECLARE
  /* The addresses of Ruby's variables for these classes. */
  const Value *array_class;
  const Value *float_class;
  const Value *integer_class;
  Value nil;
  Value yes;
  Value no;
} ruby;

/* The marshaller needs a closure, though each call names the function to use in place of its own. */
static GClosure *any_closure;

/* One call, from its arguments in C's form to what it wrote through its out parameters. */
typedef struct
{
  GValue arguments[MAX_ARGUMENTS];
  guint n_arguments;
  /* What was made for the arguments, and is freed after the call. */
  struct
  {
    gpointer data;
    GDestroyNotify destroy;
  } temporaries[MAX_ARGUMENTS];
  guint n_temporaries;
  GObject *outputs[MAX_ARGUMENTS];
  guint n_outputs;
  /* The length of a result that is a list. */
  gsize length;
  /* How many elements the arguments have or describe. It is a float so as not to overflow. */
  gdouble n_elements;
  GError *error;
} Invocation;

static gboolean
has_class (Value value, const Value *klass)
{
  return ruby.rb_obj_class (value) == *klass;
}

static gpointer
unwrap (Value object)
{
  return object == ruby.nil ? NULL : ruby.rbgobj_instance_from_ruby_object (object);
}

static GTensor *
unwrap_tensor (Invocation *self, Value object)
{
  GTensor *tensor = object == ruby.nil ? NULL : ruby.rbgobj_get_gobject (object);

  if (tensor != NULL)
    self->n_elements += (gdouble) gtensor_get_size (tensor);
  return tensor;
}

static GValue *
add_argument (Invocation *self, GType type)
{
  GValue *argument = &self->arguments[self->n_arguments++];

  *argument = (GValue) G_VALUE_INIT;
  return g_value_init (argument, type);
}

static void
add_pointer (Invocation *self, gpointer pointer)
{
  g_value_set_pointer (add_argument (self, G_TYPE_POINTER), pointer);
}

static gpointer
free_later (Invocation *self, gpointer data, GDestroyNotify destroy)
{
  self->temporaries[self->n_temporaries].data = data;
  self->temporaries[self->n_temporaries++].destroy = destroy;
  return data;
}

/* Gives a literal for a number, and otherwise NULL. */
static GTensor *
make_literal (Value value)
{
  Value klass = ruby.rb_obj_class (value);

  if (klass == *ruby.float_class)
    return gtensor_literal_double (ruby.rb_num2dbl (value));
  if (klass == *ruby.integer_class)
    return gtensor_literal_int64 (ruby.rb_num2ll (value));
  return NULL;
}

static GTensor *
lower_tensor (Invocation *self, Value value)
{
  GTensor *literal = make_literal (value);

  return literal != NULL ? free_later (self, literal, g_object_unref) : unwrap_tensor (self, value);
}

static GTensorScalar *
lower_scalar (Invocation *self, Value value)
{
  GDestroyNotify destroy = (GDestroyNotify) gtensor_scalar_free;

  if (has_class (value, ruby.float_class))
    return free_later (self, gtensor_scalar_from_double (ruby.rb_num2dbl (value)), destroy);
  if (has_class (value, ruby.integer_class))
    return free_later (self, gtensor_scalar_from_int64 (ruby.rb_num2ll (value)), destroy);
  return unwrap (value);
}

static gint64
integer_at (Value array, glong place)
{
  return ruby.rb_num2ll (ruby.rb_ary_entry (array, place));
}

/* No item of a list is nil, which is what Ruby gives past the end. */
static glong
count_items (Value list)
{
  glong length = 0;

  while (ruby.rb_ary_entry (list, length) != ruby.nil)
    length++;
  return length;
}

static void
add_indices (Invocation *self, GTensorSubscript *subscript, Value list)
{
  gint64 indices[MAX_INDICES];
  gint64 length = MIN (count_items (list), MAX_INDICES);
  GTensor *tensor;

  for (glong i = 0; i < length; i++)
    indices[i] = integer_at (list, i);
  tensor =
      self->error == NULL ? gtensor_from_int64s (indices, length, &length, 1, &self->error) : NULL;
  if (tensor != NULL)
    gtensor_subscript_add_tensor (subscript, tensor);
  g_clear_object (&tensor);
}

/* subscripts.rb describes the entries. */
static GTensorSubscript *
lower_subscript (Invocation *self, Value entries)
{
  GTensorSubscript *subscript;
  Value entry;

  if (!has_class (entries, ruby.array_class))
    return unwrap (entries);
  subscript = free_later (self, gtensor_subscript_new (), g_object_unref);
  for (glong i = 0; (entry = ruby.rb_ary_entry (entries, i)) != ruby.nil; i++)
    if (entry == ruby.yes)
      gtensor_subscript_add_new_axis (subscript);
    else if (entry == ruby.no)
      gtensor_subscript_add_ellipsis (subscript);
    else if (has_class (entry, ruby.integer_class))
      gtensor_subscript_add_index (subscript, ruby.rb_num2ll (entry));
    else if (!has_class (entry, ruby.array_class))
      gtensor_subscript_add_tensor (subscript, unwrap_tensor (self, entry));
    else if (count_items (entry) == 1)
      add_indices (self, subscript, ruby.rb_ary_entry (entry, 0));
    else
      gtensor_subscript_add_slice (subscript, integer_at (entry, 0), integer_at (entry, 1),
                                   integer_at (entry, 2));
  return subscript;
}

static void
free_tensors (gpointer tensors)
{
  for (GTensor **each = tensors; *each != NULL; each++)
    g_object_unref (*each);
  g_free (tensors);
}

static GTensor *
new_list_item (Invocation *self, Value value)
{
  GTensor *literal = make_literal (value);

  return literal != NULL ? literal : g_object_ref (unwrap_tensor (self, value));
}

static gdouble
multiply_all (const gint64 *shape, glong length)
{
  gdouble product = 1;

  for (glong i = 0; i < length; i++)
    product *= (gdouble) MAX (shape[i], 1);
  return product;
}

static GDestroyNotify
find_list_destroy (gchar kind)
{
  if (kind == 'Z')
    return (GDestroyNotify) g_strfreev;
  return kind == 'T' ? free_tensors : g_free;
}

static gchar *
copy_text (Value text)
{
  return g_strdup (ruby.rb_string_value_cstr (&text));
}

/* Adds a C array and its length. */
static void
add_list (Invocation *self, gchar kind, Value list)
{
  glong length = count_items (list);
  gpointer items;

  items = g_try_new0 (gint64, length + 1);
  if (items == NULL)
    {
      if (self->error == NULL)
        g_set_error_literal (&self->error, GTENSOR_ERROR, GTENSOR_ERROR_NO_MEMORY,
                             "no memory for a list of arguments");
      return;
    }
  add_pointer (self, free_later (self, items, find_list_destroy (kind)));
  add_pointer (self, GSIZE_TO_POINTER (length));
  for (glong i = 0; i < length; i++)
    if (kind == 'I')
      ((gint *) items)[i] = (gint) integer_at (list, i);
    else if (kind == 'Q' || kind == 'S')
      ((gint64 *) items)[i] = integer_at (list, i);
    else if (kind == 'D')
      ((gdouble *) items)[i] = ruby.rb_num2dbl (ruby.rb_ary_entry (list, i));
    else if (kind == 'Z')
      ((gchar **) items)[i] = copy_text (ruby.rb_ary_entry (list, i));
    else
      ((GTensor **) items)[i] = new_list_item (self, ruby.rb_ary_entry (list, i));
  self->n_elements += (gdouble) length + (kind == 'S' ? multiply_all (items, length) : 0);
}

/* @value is on Ruby's stack, so the collector neither frees nor moves a String during the call. */
static void
lower (Invocation *self, gchar kind, Value *value)
{
  switch (kind)
    {
    case 'b':
      g_value_set_boolean (add_argument (self, G_TYPE_BOOLEAN), *value == ruby.yes);
      break;
    case 'i':
      g_value_set_int (add_argument (self, G_TYPE_INT), (gint) ruby.rb_num2ll (*value));
      break;
    case 'q':
      g_value_set_int64 (add_argument (self, G_TYPE_INT64), ruby.rb_num2ll (*value));
      break;
    case 'd':
      g_value_set_double (add_argument (self, G_TYPE_DOUBLE), ruby.rb_num2dbl (*value));
      break;
    case 'z':
      add_pointer (self, *value == ruby.nil ? NULL : ruby.rb_string_value_cstr (value));
      break;
    case 'o':
      add_pointer (self, unwrap (*value));
      break;
    case 't':
      add_pointer (self, lower_tensor (self, *value));
      break;
    case 's':
      add_pointer (self, lower_scalar (self, *value));
      break;
    case 'x':
      add_pointer (self, lower_subscript (self, *value));
      break;
    default:
      add_list (self, kind, *value);
    }
}

static void
lower_all (Invocation *self, const gchar *kinds, Value *values)
{
  for (; *kinds != '\0'; kinds++)
    if (*kinds == '#')
      add_pointer (self, &self->length);
    else if (*kinds == '>')
      {
        self->outputs[self->n_outputs] = NULL;
        add_pointer (self, &self->outputs[self->n_outputs++]);
      }
    else
      lower (self, *kinds, values++);
}

static GType
type_of_result (gchar kind)
{
  switch (kind)
    {
    case 'b':
    case 'i':
      return G_TYPE_INT;
    case 'q':
      return G_TYPE_INT64;
    case 'u':
      return G_TYPE_UINT64;
    case 'd':
      return G_TYPE_DOUBLE;
    default:
      return G_TYPE_POINTER;
    }
}

/* A GTensorInterruptFunc that ends a call the first time it is asked. */
gboolean
gtensor_private_always_stop (gpointer unused)
{
  return TRUE;
}

/* GObject's generic marshaller calls a function of any type. It passes the closure's data after the
 * arguments, which the function ignores, as a signal handler may. One that can't fail ignores the
 * place for the error too. */
static void
run (Invocation *self, gpointer function, gboolean is_brief, GValue *result)
{
  add_pointer (self, &self->error);
  if (is_brief)
    gtensor_set_interrupt_func (gtensor_private_always_stop, NULL, NULL);
  g_cclosure_marshal_generic (any_closure, result, self->n_arguments, self->arguments, NULL,
                              function);
  if (is_brief)
    gtensor_set_interrupt_func (NULL, NULL, NULL);
}

static Value
wrap (gpointer object)
{
  return object == NULL ? ruby.nil : ruby.rbgobj_get_ruby_object_from_gobject (object, TRUE);
}

static Value
take (gpointer object)
{
  Value wrapper = wrap (object);

  g_clear_object (&object);
  return wrapper;
}

static Value
take_number (GTensorScalar *scalar)
{
  GTensorDataType *type = gtensor_scalar_get_data_type (scalar);
  Value number;

  if (gtensor_data_type_is_float (type))
    number = ruby.rb_float_new (gtensor_scalar_get_double (scalar));
  else if (gtensor_data_type_is_bool (type))
    number = gtensor_scalar_get_boolean (scalar) ? ruby.yes : ruby.no;
  else if (gtensor_data_type_is_uint (type))
    number = ruby.rb_ull2inum (gtensor_scalar_get_uint64 (scalar));
  else if (gtensor_data_type_is_complex (type))
    number = ruby.rb_dbl_complex_new (gtensor_scalar_get_double (scalar),
                                      gtensor_scalar_get_imag (scalar));
  else
    number = ruby.rb_ll2inum (gtensor_scalar_get_int64 (scalar));
  gtensor_scalar_free (scalar);
  return number;
}

static Value
lift_list (gchar kind, gpointer items, gsize length)
{
  Value list = ruby.rb_ary_new ();

  for (gsize i = 0; i < length; i++)
    if (kind == 'T')
      ruby.rb_ary_push (list, take (((GTensor **) items)[i]));
    else if (kind == 'D')
      ruby.rb_ary_push (list, ruby.rb_float_new (((gdouble *) items)[i]));
    else
      ruby.rb_ary_push (list, ruby.rb_ll2inum (((gint64 *) items)[i]));
  if (kind != 'S')
    g_free (items);
  return list;
}

static Value
lift (gchar kind, const GValue *result, gsize length)
{
  switch (kind)
    {
    case 'b':
      return g_value_get_int (result) ? ruby.yes : ruby.no;
    case 'i':
      return ruby.rb_ll2inum (g_value_get_int (result));
    case 'q':
      return ruby.rb_ll2inum (g_value_get_int64 (result));
    case 'u':
      return ruby.rb_ull2inum (g_value_get_uint64 (result));
    case 'd':
      return ruby.rb_float_new (g_value_get_double (result));
    case 'o':
      return wrap (g_value_get_pointer (result));
    case 'O':
      return take (g_value_get_pointer (result));
    case 'n':
      return take_number (g_value_get_pointer (result));
    default:
      return lift_list (kind, g_value_get_pointer (result), length);
    }
}

/* Out parameters make the result an Array. */
static Value
join_outputs (Invocation *self, Value result)
{
  Value all = ruby.rb_ary_push (ruby.rb_ary_new (), result);

  for (guint i = 0; i < self->n_outputs; i++)
    ruby.rb_ary_push (all, take (self->outputs[i]));
  return all;
}

/* Direct.invoke(address, signature, limit, *values). With a limit that isn't nil, the call must be
 * brief: it is cancelled if it lasts until the library first asks its interrupt function. If the
 * arguments have that many elements, it doesn't start, and the result is Direct itself. */
static Value
invoke (gint n_values, Value *values, Value owner)
{
  gpointer function = (gpointer) (guintptr) ruby.rb_num2ll (values[0]);
  const gchar *signature = ruby.rb_string_value_cstr (&values[1]);
  gboolean is_brief = values[2] != ruby.nil;
  gdouble limit = is_brief ? ruby.rb_num2dbl (values[2]) : 0;
  GValue result = G_VALUE_INIT;
  gboolean declines;
  Invocation self;
  Value lifted;

  self.n_arguments = self.n_temporaries = self.n_outputs = 0;
  self.length = 0;
  self.n_elements = 0;
  self.error = NULL;
  lower_all (&self, signature + 1, values + 3);
  g_value_init (&result, type_of_result (signature[0]));
  declines = is_brief && isfinite (limit) && self.n_elements >= limit;
  if (self.error == NULL && !declines)
    run (&self, function, is_brief, &result);
  for (guint i = 0; i < self.n_temporaries; i++)
    self.temporaries[i].destroy (self.temporaries[i].data);
  if (self.error != NULL)
    ruby.rb_exc_raise (ruby.rbgerr_gerror2exception (self.error));
  if (declines)
    return owner;

  lifted = lift (signature[0], &result, self.length);
  return self.n_outputs == 0 ? lifted : join_outputs (&self, lifted);
}

/* Direct.count_elements(tensor). The layer asks this of every result, so it spares the marshaller. */
static Value
count_elements (Value owner, Value tensor)
{
  return ruby.rb_ll2inum (gtensor_get_size (ruby.rbgobj_get_gobject (tensor)));
}

static gpointer
find (const gchar *name, gboolean *found_all)
{
  gpointer address = dlsym (RTLD_DEFAULT, name);

  *found_all = *found_all && address != NULL;
  return address;
}

/* Gives @owner the two methods above, unless the process lacks one of Ruby's functions. The other
 * arguments are nil, true and false, whose bits vary with Ruby's version. */
gboolean
gtensor_private_define_methods (Value owner, Value nil, Value yes, Value no)
{
  gboolean found_all = TRUE;

#define FIND(result, name, parameters) *(gpointer *) &ruby.name = find (#name, &found_all);
  RUBY_FUNCTIONS (FIND)
#undef FIND
  ruby.array_class = find ("rb_cArray", &found_all);
  ruby.float_class = find ("rb_cFloat", &found_all);
  ruby.integer_class = find ("rb_cInteger", &found_all);
  ruby.nil = nil;
  ruby.yes = yes;
  ruby.no = no;
  if (!found_all)
    return FALSE;
  any_closure = g_cclosure_new (G_CALLBACK (gtensor_private_always_stop), NULL, NULL);
  ruby.rb_define_singleton_method (owner, "invoke", G_CALLBACK (invoke), -1);
  ruby.rb_define_singleton_method (owner, "count_elements", G_CALLBACK (count_elements), 1);
  return TRUE;
}
