#include "tokenizer.h"

#include <gio/gio.h>
#include <string.h>

/* A word of more characters is unknown, whatever its pieces. */
#define MAX_WORD_LENGTH 100
#define REPLACEMENT_CHARACTER 0xfffd

/* Written in a text, these stand for themselves. */
static const gchar *const special_tokens[] = { "[CLS]", "[SEP]", "[UNK]", "[PAD]", "[MASK]" };

struct _Tokenizer
{
  GStrv tokens;
  /* From each token to its place in the list above. */
  GHashTable *places;
};

/* Gives -1 for a token that the vocabulary lacks. */
static gint64
look_up (const Tokenizer *self, const gchar *token)
{
  gchar **place = g_hash_table_lookup (self->places, token);

  return place != NULL ? place - self->tokens : -1;
}

static void
add_token (const Tokenizer *self, const gchar *token, GArray *ids)
{
  gint64 id = look_up (self, token);

  g_array_append_val (ids, id);
}

Tokenizer *
tokenizer_load (const gchar *path, GError **error)
{
  g_autofree gchar *text = NULL;
  Tokenizer *self;

  if (!g_file_get_contents (path, &text, NULL, error))
    return NULL;
  self = g_new (Tokenizer, 1);
  self->tokens = g_strsplit (g_strchomp (text), "\n", -1);
  self->places = g_hash_table_new (g_str_hash, g_str_equal);
  for (gchar **token = self->tokens; *token != NULL; token++)
    g_hash_table_insert (self->places, g_strchomp (*token), token);

  for (gsize i = 0; i < G_N_ELEMENTS (special_tokens); i++)
    if (look_up (self, special_tokens[i]) < 0)
      {
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_INVALID_DATA,
                     "%s isn't a BERT vocabulary: it lacks %s", path, special_tokens[i]);
        tokenizer_free (self);
        return NULL;
      }
  return self;
}

void
tokenizer_free (Tokenizer *self)
{
  g_hash_table_unref (self->places);
  g_strfreev (self->tokens);
  g_free (self);
}

gint64
tokenizer_get_n_tokens (const Tokenizer *self)
{
  return g_strv_length (self->tokens);
}

static gboolean
is_space (gunichar c)
{
  return c != '\f' && g_unichar_isspace (c);
}

/* Accents are dropped, and so is what doesn't show. */
static gboolean
is_dropped (gunichar c)
{
  GUnicodeType type = g_unichar_type (c);

  return type == G_UNICODE_NON_SPACING_MARK || type == G_UNICODE_CONTROL || type == G_UNICODE_FORMAT
         || type == G_UNICODE_PRIVATE_USE || c == REPLACEMENT_CHARACTER;
}

static gboolean
is_punctuation (gunichar c)
{
  GUnicodeType type = g_unichar_type (c);

  /* Symbols such as $ and + count only in ASCII. */
  if (c < 128)
    return g_ascii_ispunct (c);
  return type >= G_UNICODE_CONNECT_PUNCTUATION && type <= G_UNICODE_OPEN_PUNCTUATION;
}

/* The blocks of Chinese characters that BERT knows of. */
static gboolean
is_ideograph (gunichar c)
{
  return (c >= 0x3400 && c <= 0x4dbf) || (c >= 0x4e00 && c <= 0x9fff)
         || (c >= 0xf900 && c <= 0xfaff) || (c >= 0x20000 && c <= 0x2a6df)
         || (c >= 0x2a700 && c <= 0x2ceaf) || (c >= 0x2f800 && c <= 0x2fa1f);
}

static gunichar
to_lower (gunichar c)
{
  /* GLib lowers only letters, but Roman numerals and circled letters have cases too. */
  if (c >= 0x2160 && c <= 0x216f)
    return c + 16;
  if (c >= 0x24b6 && c <= 0x24cf)
    return c + 26;
  return g_unichar_tolower (c);
}

/* Takes the longest piece that the vocabulary has, again and again. All but the first are marked
 * with ##. Fails if some part of the word is in no piece. */
static gboolean
add_pieces (const Tokenizer *self, const GString *word, GArray *ids)
{
  g_autoptr (GString) piece = g_string_new (NULL);
  const gchar *start = word->str;
  const gchar *end = word->str + word->len;

  while (start < end)
    {
      gint64 id;

      g_string_assign (piece, start == word->str ? "" : "##");
      id = look_up (self, g_string_append_len (piece, start, end - start)->str);
      if (id < 0)
        end = g_utf8_prev_char (end);
      else
        {
          g_array_append_val (ids, id);
          start = end;
          end = word->str + word->len;
        }
    }
  return *start == '\0';
}

static void
end_word (const Tokenizer *self, GString *word, GArray *ids)
{
  guint n_before = ids->len;

  if (g_utf8_strlen (word->str, -1) > MAX_WORD_LENGTH || !add_pieces (self, word, ids))
    add_token (self, "[UNK]", g_array_set_size (ids, n_before));
  g_string_truncate (word, 0);
}

static void
add_character (const Tokenizer *self, gunichar c, GString *word, GArray *ids)
{
  if (is_space (c))
    end_word (self, word, ids);
  else if (is_punctuation (c) || is_ideograph (c))
    {
      end_word (self, word, ids);
      end_word (self, g_string_append_unichar (word, c), ids);
    }
  else if (!is_dropped (c))
    g_string_append_unichar (word, to_lower (c));
}

static const gchar *
find_special_token (const gchar *text)
{
  for (gsize i = 0; *text == '[' && i < G_N_ELEMENTS (special_tokens); i++)
    if (strncmp (text, special_tokens[i], strlen (special_tokens[i])) == 0)
      return special_tokens[i];
  return NULL;
}

GArray *
tokenizer_encode (const Tokenizer *self, const gchar *text, guint max_tokens)
{
  GArray *ids = g_array_new (FALSE, FALSE, sizeof (gint64));
  g_autoptr (GString) word = g_string_new (NULL);

  add_token (self, "[CLS]", ids);
  while (*text != '\0' && ids->len < max_tokens)
    {
      const gchar *special = find_special_token (text);

      if (special != NULL)
        {
          end_word (self, word, ids);
          add_token (self, special, ids);
          text += strlen (special);
        }
      else
        {
          /* Decomposing parts a letter from its accents. */
          gunichar parts[G_UNICHAR_MAX_DECOMPOSITION_LENGTH];
          gsize n_parts = g_unichar_fully_decompose (g_utf8_get_char (text), FALSE, parts,
                                                     G_N_ELEMENTS (parts));

          for (gsize i = 0; i < n_parts; i++)
            add_character (self, parts[i], word, ids);
          text = g_utf8_next_char (text);
        }
    }
  end_word (self, word, ids);
  add_token (self, "[SEP]", g_array_set_size (ids, MIN (ids->len, max_tokens - 1)));
  return ids;
}
