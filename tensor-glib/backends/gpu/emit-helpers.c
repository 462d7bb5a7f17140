#include "backends/gpu/emit-helpers.h"

#include "core/operation.h"

#include <string.h>

#define NAME_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

void
gt_helpers_init (GtHelpers *self, GTensorDialect dialect, GtEmulation emulation)
{
  *self = (GtHelpers){ dialect, emulation, g_string_new (NULL),
                       g_hash_table_new_full (g_str_hash, g_str_equal, g_free, NULL) };
}

void
gt_helpers_clear (GtHelpers *self)
{
  g_hash_table_unref (self->defined);
  g_string_free (self->text, TRUE);
}

static const gchar *
text_of (const GtHelpers *self, const GtTemplate *row)
{
  return self->dialect == GTENSOR_DIALECT_CUDA && row->cuda_text != NULL ? row->cuda_text
                                                                         : row->text;
}

static gboolean
is_expression (const gchar *text)
{
  return strchr (text, ';') == NULL;
}

static gchar *
signature_of (const GtTemplate *row)
{
  static const gchar parameters[] = "$T a, $T b, $T c";
  GtOp op;

  if (row->signature != NULL || !gt_look_up_operation (row->name, &op))
    return g_strdup (row->signature);
  return g_strdup_printf ("%s (%.*s)",
                          gt_operations[op].result == GT_RESULT_PREDICATE
                                  || gt_operations[op].result == GT_RESULT_COMPARISON
                              ? "bool"
                              : "$T",
                          6 * gt_operations[op].arity - 2, parameters);
}

static void
define (GtHelpers *self, const GtTemplate *row, const gchar *function, GtTemplateUse use)
{
  g_autofree gchar *signature = signature_of (row);
  const gchar *parameters = strchr (signature, '(');
  const gchar *text = text_of (self, row);
  g_autoptr (GString) model = g_string_new (
      self->dialect == GTENSOR_DIALECT_CUDA ? "static __device__ inline " : "static inline ");
  g_autoptr (GString) definition = g_string_new (NULL);
  g_auto (GStrv) lines = g_strsplit (text, "\n", -1);

  g_string_append_printf (model, "%.*s\n%s %s\n{\n", (gint) (parameters - signature - 1), signature,
                          function, parameters);
  for (gchar **line = lines; *line != NULL; line++)
    g_string_append_printf (model, is_expression (text) ? "  return %s;\n" : "  %s\n", *line);
  g_string_append (model, "}\n\n");
  gt_helpers_expand (self, definition, model->str,
                     &(GtTemplateUse){ use.type, { "a", "b", "c" }, use.is_in_workgroup });
  g_string_append (self->text, definition->str);
}

static void
append_function (GtHelpers *self, GString *out, const gchar *name, GtTemplateUse use)
{
  gchar *function =
      g_strdup_printf ("gt_%s_%s%s", name, gt_type_name (use.type),
                       use.is_in_workgroup && g_str_has_prefix (name, "atomic") ? "_shared" : "");

  g_string_append (out, function);
  if (g_hash_table_add (self->defined, g_strdup (function)))
    define (self, gt_find_template (name, use.type, self->emulation), function, use);
  g_free (function);
}

/* These two take the text after the mark, and give what follows the placeholder. */
static const gchar *
expand_call (GtHelpers *self, GString *out, const gchar *c, GtTemplateUse use)
{
  g_autofree gchar *name = g_strndup (c, strspn (c, NAME_LETTERS));

  c += strlen (name);
  if (*c == ':')
    {
      g_autofree gchar *type = g_strndup (c + 1, strspn (c + 1, NAME_LETTERS));

      gt_look_up_type (type, &use.type);
      c += strlen (type) + 1;
    }
  append_function (self, out, name, use);
  return c;
}

static const gchar *
expand_letter (const GtHelpers *self, GString *out, const gchar *c, const GtTemplateUse *use)
{
  gint n_bits = 8 * (gint) gt_type_size (use->type);

  if (*c == 'T' || *c == 'M')
    g_string_append (out, gt_type_name (*c == 'M' && use->type == GT_BOOL ? GT_U8 : use->type));
  else if (*c == 'B')
    g_string_append_printf (out, "%d", n_bits);
  else if (*c == 'U' || *c == 'W')
    g_string_append_printf (out, "ui%d", *c == 'W' ? MAX (n_bits, 32) : n_bits);
  else if (*c == 'A')
    g_string_append (out, n_bits == 64 ? "atom_" : "atomic_");
  else if (*c != 'Q')
    g_string_append (out, use->operands[*c - 'a']);
  else if (self->dialect == GTENSOR_DIALECT_OPENCL)
    g_string_append (out, use->is_in_workgroup ? "__local " : "__global ");

  return c + 1 + (*c == 'Q' && c[1] == ' ');
}

void
gt_helpers_expand (GtHelpers *self, GString *out, const gchar *text, const GtTemplateUse *use)
{
  for (const gchar *c = text; *c != '\0';)
    {
      gsize name_length = strspn (c + 1, NAME_LETTERS);

      if (*c == '@')
        {
          g_string_append_len (out, c + 1, (gssize) name_length);
          g_string_append (out,
                           self->dialect == GTENSOR_DIALECT_CUDA && use->type == GT_F32 ? "f" : "");
          c += name_length + 1;
        }
      else if (*c == '$')
        c = name_length > 1 ? expand_call (self, out, c + 1, *use)
                            : expand_letter (self, out, c + 1, use);
      else
        g_string_append_c (out, *c++);
    }
}

void
gt_helpers_apply (GtHelpers *self, GString *out, const gchar *name, const GtTemplateUse *use)
{
  const gchar *text = text_of (self, gt_find_template (name, use->type, self->emulation));

  if (is_expression (text))
    {
      gt_helpers_expand (self, out, text, use);
      return;
    }
  append_function (self, out, name, *use);
  for (gint i = 0; i < GT_MAX_ARITY && use->operands[i] != NULL; i++)
    g_string_append_printf (out, "%s%s", i > 0 ? ", " : " (", use->operands[i]);
  g_string_append_c (out, ')');
}
