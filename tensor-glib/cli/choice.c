/* Parses the values of flags such as --to npy and --type bf16. */

#include "choice.h"

#include "command.h"

gboolean
parse_choice (const gchar *flag, const gchar *text, GType type, gint *value, GError **error)
{
  g_autoptr (GEnumClass) members = g_type_class_ref (type);
  g_autoptr (GString) choices = g_string_new (NULL);

  if (text == NULL)
    return TRUE;
  for (guint i = 0; i < members->n_values; i++)
    {
      if (g_ascii_strcasecmp (text, members->values[i].value_nick) == 0)
        {
          *value = members->values[i].value;
          return TRUE;
        }
      g_string_append_printf (choices, "%s%s", i > 0 ? ", " : "", members->values[i].value_nick);
    }
  return fail_usage (error, "%s is '%s', not one of %s", flag, text, choices->str);
}

gboolean
parse_data_type (const gchar *flag, const gchar *text, GTensorDataType **value, GError **error)
{
  if (text == NULL)
    return TRUE;
  *value = gtensor_data_type_from_name (text, NULL);
  return *value != NULL
         || fail_usage (error, "%s is '%s', not a type such as f32, bf16, i64, ui8, c64 or bool",
                        flag, text);
}

const gchar *
get_choice_name (GType type, gint value)
{
  g_autoptr (GEnumClass) members = g_type_class_ref (type);

  return g_enum_get_value (members, value)->value_nick;
}
