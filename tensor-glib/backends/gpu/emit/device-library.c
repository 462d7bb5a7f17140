#include "backends/gpu/emit/device-library.h"

#include "backends/gpu/gpu-sources.h"
#include "core/data-type.h"

#include <string.h>

#define WORD_LETTERS G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"

/* The line of @source that defines @function, or NULL. */
static const gchar *
find_in_file (const gchar *source, const gchar *function)
{
  for (const gchar *at = source; (at = strstr (at, function)) != NULL; at++)
    {
      const gchar *line = at;

      /* In a definition, only the result's type comes before the name. */
      while (g_ascii_isalnum (line[-1]))
        line--;
      if (line[-1] == '\n')
        return line;
    }
  return NULL;
}

static const gchar *
find_definition (const GtDeviceLibrary *self, const gchar *name, GtType type)
{
  gboolean is_soft = type == GT_F64 && self->emulation.f64;
  gboolean is_cuda = self->dialect == GTENSOR_DIALECT_CUDA;
  gboolean is_real = gt_type_is (type, GT_REAL);
  /* The files that serve the type, from the most particular. */
  const gchar *files[] = {
    is_soft ? gt_soft_f64_cl : "",
    is_soft || (type == GT_F32 && self->emulation.f32_rounding) ? gt_soft_division_cl : "",
    is_real ? gt_soft_float_cl : "",
    is_real && !is_soft ? gt_real_cl : "",
    !is_soft && !is_cuda && gt_type_size (type) == 8 ? gt_opencl_64_cl : "",
    is_soft   ? ""
    : is_cuda ? gt_cuda_cl
              : gt_opencl_cl,
    gt_type_is (type, GT_SIGNED) ? gt_signed_cl : "",
    gt_type_is (type, GT_INTEGER | GT_BOOLEAN) ? gt_integer_cl : "",
    gt_any_cl,
  };
  const gchar *suffixes[] = { gt_type_name (type), "T" };
  const gchar *definition = NULL;

  for (gsize i = 0; i < G_N_ELEMENTS (suffixes) && definition == NULL; i++)
    {
      g_autofree gchar *function = g_strdup_printf (" gt_%s_%s (", name, suffixes[i]);

      for (gsize k = 0; k < G_N_ELEMENTS (files) && definition == NULL; k++)
        definition = find_in_file (files[k], function);
    }
  return definition;
}

void
gt_device_library_init (GtDeviceLibrary *self, GTensorDialect dialect, GtEmulation emulation)
{
  *self = (GtDeviceLibrary){ dialect, emulation, g_string_new (NULL),
                             g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
}

void
gt_device_library_clear (GtDeviceLibrary *self)
{
  g_hash_table_unref (self->defined);
  g_string_free (self->text, TRUE);
}

gboolean
gt_device_library_has (const GtDeviceLibrary *self, const gchar *name, GtType type)
{
  return find_definition (self, name, type) != NULL;
}

const gchar *
gt_address_space (GTensorDialect dialect, gboolean is_in_workgroup)
{
  return dialect == GTENSOR_DIALECT_CUDA ? "" : is_in_workgroup ? "__local " : "__global ";
}

/* NOLINTBEGIN(misc-no-recursion): no function of the library calls itself. */
static void append_function_name (GtDeviceLibrary *self, GString *out, GtFunctionUse use);

static void
instantiate_word (GtDeviceLibrary *self, GString *out, gchar *word, GtFunctionUse use)
{
  gint n_bits = 8 * (gint) gt_type_size (use.type);
  gchar *suffix = strrchr (word, '_');

  if (g_str_has_prefix (word, "gt_"))
    {
      *suffix++ = '\0';
      use.name = word + strlen ("gt_");
      if (!g_str_equal (suffix, "T"))
        gt_look_up_type (suffix, &use.type);
      append_function_name (self, out, use);
    }
  else if (g_str_equal (word, "T"))
    g_string_append (out, gt_type_name (use.type));
  else if (g_str_equal (word, "N_BITS"))
    g_string_append_printf (out, "%d", n_bits);
  else if (g_str_equal (word, "S") || g_str_equal (word, "U") || g_str_equal (word, "W"))
    g_string_append_printf (out, "%si%d", *word == 'S' ? "" : "u",
                            *word == 'W' ? MAX (n_bits, 32) : n_bits);
  else if (g_str_equal (word, "SPACE"))
    g_string_append (out, gt_address_space (self->dialect, use.is_in_workgroup));
  else if (word[1] == '\0' && *word >= 'a' && *word <= 'c' && use.operands[*word - 'a'] != NULL)
    g_string_append (out, use.operands[*word - 'a']);
  else
    g_string_append (out, word);
}

static void
instantiate (
    GtDeviceLibrary *self, GString *out, const gchar *text, const gchar *end, GtFunctionUse use)
{
  while (text < end)
    {
      gsize length = MAX (strspn (text, WORD_LETTERS), 1);
      g_autofree gchar *word = g_strndup (text, length);

      /* An address space brings its own blank. */
      text += length + g_str_equal (word, "SPACE");
      instantiate_word (self, out, word, use);
    }
}

/* The expression of a function on one line, or NULL. Its end is that of the line, less "; }". */
static const gchar *
find_expression (const gchar *definition, const gchar **end)
{
  const gchar *opening = strstr (definition, "{");

  *end = strchr (opening, '\n') - strlen ("; }");
  return opening[-1] == ' ' ? opening + strlen ("{ return ") : NULL;
}

static void
append_function_name (GtDeviceLibrary *self, GString *out, GtFunctionUse use)
{
  gboolean is_shared = use.is_in_workgroup && g_str_has_prefix (use.name, "atomic");
  gchar *function =
      g_strdup_printf ("gt_%s_%s%s", use.name, gt_type_name (use.type), is_shared ? "_shared" : "");
  g_autoptr (GString) text = NULL;
  const gchar *definition;
  const gchar *name;
  const gchar *end;

  g_string_append (out, function);
  if (!g_hash_table_add (self->defined, function))
    return;

  definition = find_definition (self, use.name, use.type);
  name = strchr (definition, ' ') + 1;
  end = find_expression (definition, &end) != NULL ? end + strlen ("; }")
                                                   : strstr (name, "\n}") + strlen ("\n}");
  use = (GtFunctionUse){ .type = use.type, .is_in_workgroup = use.is_in_workgroup };
  text = g_string_new (self->dialect == GTENSOR_DIALECT_CUDA ? "static __device__ inline "
                                                             : "static inline ");
  instantiate (self, text, definition, name - 1, use);
  instantiate (self, g_string_append_c (text, '\n'), name, end, use);
  g_string_append_printf (self->text, "%s\n\n", text->str);
}
/* NOLINTEND(misc-no-recursion) */

void
gt_device_library_call (GtDeviceLibrary *self, GString *out, GtFunctionUse use)
{
  append_function_name (self, out, use);
  for (gint i = 0; i < GT_MAX_ARITY && use.operands[i] != NULL; i++)
    g_string_append_printf (out, "%s%s", i > 0 ? ", " : " (", use.operands[i]);
  g_string_append_c (out, ')');
}

void
gt_device_library_apply (GtDeviceLibrary *self, GString *out, GtFunctionUse use)
{
  const gchar *end;
  const gchar *expression = find_expression (find_definition (self, use.name, use.type), &end);

  if (expression != NULL)
    instantiate (self, out, expression, end, use);
  else
    gt_device_library_call (self, out, use);
}
