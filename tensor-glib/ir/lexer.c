/* Cuts the text of an expression or a kernel program into tokens. */

#include "ir/lexer.h"

#include "ir/message.h"
#include "ir/vocabulary.h"

#include <string.h>

#define BYTE_ORDER_MARK 0xfeff

static gboolean
is_line_end (gchar c)
{
  return c == '\n' || c == '\r';
}

static void
move_to (GtLexer *self, const gchar *end)
{
  for (; self->rest < end; self->rest++)
    if (*self->rest == '\n' || (*self->rest == '\r' && self->rest[1] != '\n'))
      self->place = (GtPlace){ self->place.line + 1, 1 };
    else
      self->place.column += (*self->rest & 0xc0) != 0x80;
}

static void
skip_blanks (GtLexer *self)
{
  while (*self->rest != '\0')
    {
      const gchar *c = self->rest;

      if (*c == '#')
        move_to (self, c + strcspn (c, "\r\n"));
      else if (*c == '\\' && is_line_end (c[1]))
        move_to (self, c + (c[1] == '\r' && c[2] == '\n' ? 3 : 2));
      else if (is_line_end (*c) ? self->n_open_brackets > 0
                                : g_unichar_isspace (g_utf8_get_char (c)))
        move_to (self, g_utf8_next_char (c));
      else
        return;
    }
}

/* Copies a run of digits without the underscores between them, and gives its end. */
static const gchar *
copy_digits (const gchar *c, gint base, GString *digits)
{
  const gchar *start = c;

  for (;; c++)
    {
      const gchar *digit = c + (*c == '_' && (c > start || base != 10));

      if (!g_ascii_isxdigit (*digit) || g_ascii_xdigit_value (*digit) >= base)
        return c;
      g_string_append_c (digits, *digit);
      c = digit;
    }
}

static const gchar *
copy_fraction_and_exponent (const gchar *c, GString *digits)
{
  gint n_marks;

  if (*c == '.')
    c = copy_digits (c + 1, 10, g_string_append_c (digits, '.'));
  if (g_ascii_tolower (*c) != 'e')
    return c;
  n_marks = c[1] == '+' || c[1] == '-' ? 2 : 1;
  return g_ascii_isdigit (c[n_marks])
             ? copy_digits (c + n_marks, 10, g_string_append_len (digits, c, n_marks))
             : c;
}

static gint
find_base (const gchar *c)
{
  gchar mark = c[0] == '0' ? g_ascii_tolower (c[1]) : '\0';

  return mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
}

static const gchar *
read_number (GtLexer *self)
{
  g_autoptr (GString) digits = g_string_new (NULL);
  gint base = find_base (self->rest);
  const gchar *integer_end = copy_digits (self->rest + (base == 10 ? 0 : 2), base, digits);
  const gchar *end = base == 10 ? copy_fraction_and_exponent (integer_end, digits) : integer_end;
  GTensorScalar *number = &self->token.number;

  *number = GT_UINT64 (0);
  if (base == 10 && g_ascii_tolower (*end) == 'j')
    {
      *number = GT_COMPLEX128 (0, g_ascii_strtod (digits->str, NULL));
      end++;
    }
  else if (end > integer_end)
    *number = GT_DOUBLE (g_ascii_strtod (digits->str, NULL));
  else if (digits->len == 0)
    gt_report_at (self->call, self->place, GTENSOR_ERROR_SYNTAX, "'%.2s' needs digits after it",
                  self->rest);
  else if (!g_ascii_string_to_unsigned (digits->str, base, 0, G_MAXUINT64, &number->value.uint64,
                                        NULL))
    gt_report_at (self->call, self->place, GTENSOR_ERROR_OVERFLOW,
                  "the integer %.*s needs more than 64 bits; did you mean a float, with '.0'?",
                  (gint) MIN (end - self->rest, 40), self->rest);
  return end;
}

static const gchar *
read_string (GtLexer *self)
{
  const gchar *c = self->rest + 1;

  while (*c != *self->rest && *c != '\0' && !is_line_end (*c))
    c += c[0] == '\\' && c[1] != '\0' ? 2 : 1;
  if (*c == *self->rest)
    return c + 1;
  gt_report_at (self->call, self->place, GTENSOR_ERROR_SYNTAX,
                "this string never ends; did you forget its closing %c?", *self->rest);
  return c;
}

static const gchar *
read_symbol (GtLexer *self)
{
  /* What documents and other languages write in the place of our symbols. */
  static const struct
  {
    const gchar *foreign;
    const gchar *hint;
  } mistakes[] = {
    { "&&", "did you mean 'and'?" },
    { "||", "did you mean 'or'?" },
    { "−", "did you mean '-'?" },
    { "–", "did you mean '-'?" },
    { "×", "did you mean '*'?" },
    { "·", "did you mean '*'?" },
    { "÷", "did you mean '/'?" },
    { "²", "did you mean '** 2'?" },
    { "≤", "did you mean '<='?" },
    { "≥", "did you mean '>='?" },
    { "≠", "did you mean '!='?" },
    { "‘", "did you mean a straight quote?" },
    { "“", "did you mean a straight quote?" },
    { "?", "did you mean where(condition, a, b)?" },
    { "@", "multiply matrices first, and pass the product as an input" },
    { ".", "call functions by their plain names, as in sum(x)" },
  };
  const gchar *c = self->rest;

  for (gsize i = 0; i < G_N_ELEMENTS (mistakes); i++)
    if (*c == *mistakes[i].foreign
        && strncmp (c, mistakes[i].foreign, strlen (mistakes[i].foreign)) == 0)
      gt_report_at (self->call, self->place, GTENSOR_ERROR_SYNTAX, "unexpected '%s'; %s",
                    mistakes[i].foreign, mistakes[i].hint);

  self->n_open_brackets += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
  if ((strchr ("*/<>", *c) != NULL && c[1] == *c) || (strchr ("<>=!", *c) != NULL && c[1] == '='))
    return c + 2;
  return g_utf8_next_char (c);
}

static const gchar *
read_token (GtLexer *self)
{
  const gchar *c = self->rest;
  gsize name_length = gt_name_length (c);

  if (*c == ';' || is_line_end (*c))
    {
      self->token.kind = GT_TOKEN_SEPARATOR;
      return c + 1;
    }
  if (g_ascii_isdigit (c[0]) || (c[0] == '.' && g_ascii_isdigit (c[1])))
    {
      self->token.kind = GT_TOKEN_NUMBER;
      return read_number (self);
    }
  if (*c == '\'' || *c == '"')
    {
      self->token.kind = GT_TOKEN_STRING;
      return read_string (self);
    }
  self->token.kind = name_length > 0 ? GT_TOKEN_NAME : GT_TOKEN_SYMBOL;
  return name_length > 0 ? c + name_length : read_symbol (self);
}

void
gt_lexer_advance (GtLexer *self)
{
  if (!self->call->failed)
    {
      skip_blanks (self);
      self->token = (GtToken){ .start = self->rest, .place = self->place };
      if (*self->rest != '\0')
        move_to (self, read_token (self));
      self->token.length = (gint) (self->rest - self->token.start);
    }
  if (self->call->failed)
    self->token = (GtToken){ GT_TOKEN_END, self->token.start, .place = self->token.place };
}

void
gt_lexer_skip_line (GtLexer *self)
{
  self->rest = self->token.start;
  self->place = self->token.place;
  self->n_open_brackets = 0;
  move_to (self, self->rest + strcspn (self->rest, "\r\n"));
  gt_lexer_advance (self);
}

void
gt_lexer_init (GtLexer *self, GtCall *call, const gchar *text)
{
  const gchar *end;

  *self = (GtLexer){ .call = call, .token.start = text, .rest = text, .place = { 1, 1 } };
  if (strnlen (text, GT_MAX_TEXT_SIZE + 1) > GT_MAX_TEXT_SIZE)
    gt_report (call, GTENSOR_ERROR_LIMIT, "the text is longer than the limit of 1 MB (%d bytes)",
               GT_MAX_TEXT_SIZE);
  else if (!g_utf8_validate (text, -1, &end))
    {
      move_to (self, end);
      gt_report_at (call, self->place, GTENSOR_ERROR_SYNTAX, "the text is not UTF-8");
    }
  else if (g_utf8_get_char (text) == BYTE_ORDER_MARK)
    self->rest = g_utf8_next_char (text);
  gt_lexer_advance (self);
}

gboolean
gt_lexer_is_at (const GtLexer *self, const gchar *text)
{
  const GtToken *token = &self->token;

  return (token->kind == GT_TOKEN_SYMBOL || token->kind == GT_TOKEN_NAME)
         && strncmp (text, token->start, token->length) == 0 && text[token->length] == '\0';
}

gboolean
gt_lexer_is_before (const GtLexer *self, const gchar *text)
{
  GtLexer ahead = *self;

  /* A fault in the next token is reported once that is reached. */
  ahead.call = GT_CALL ("", NULL);
  if (self->call->failed)
    return FALSE;
  gt_lexer_advance (&ahead);
  return gt_lexer_is_at (&ahead, text);
}

gboolean
gt_lexer_accept (GtLexer *self, const gchar *text)
{
  if (!gt_lexer_is_at (self, text))
    return FALSE;
  gt_lexer_advance (self);
  return TRUE;
}

gchar *
gt_lexer_take_text (GtLexer *self)
{
  GtToken token = self->token;
  GString *content;

  gt_lexer_advance (self);
  if (token.kind != GT_TOKEN_STRING)
    return g_strndup (token.start, token.length);

  content = g_string_new (NULL);
  for (const gchar *c = token.start + 1; c < token.start + token.length - 1; c++)
    {
      const gchar *letter = *c == '\\' ? strchr (GT_ESCAPE_LETTERS, c[1]) : NULL;

      g_string_append_c (content, letter != NULL ? GT_ESCAPED[letter - GT_ESCAPE_LETTERS] : *c);
      c += letter != NULL;
    }
  return g_string_free (content, FALSE);
}

gboolean
gt_lexer_fail (GtLexer *self, const gchar *expected, const gchar *hint)
{
  const GtToken *token = &self->token;

  if (token->kind == GT_TOKEN_END || is_line_end (*token->start))
    return gt_fail_at (self->call, token->place, SYNTAX, "expected %s, but the %s ends; %s",
                       expected, token->kind == GT_TOKEN_END ? "text" : "line", hint);
  if (!g_unichar_isgraph (g_utf8_get_char (token->start)))
    return gt_fail_at (self->call, token->place, SYNTAX,
                       "expected %s, not the invisible character U+%04X; remove it", expected,
                       g_utf8_get_char (token->start));
  return gt_fail_at (self->call, token->place, SYNTAX, "expected %s, not '%.*s'; %s", expected,
                     MIN (token->length, 40), token->start, hint);
}
