/* Parses the equation of einsum. In "...ij,jk", with operands of ranks 4 and 2, the ellipsis stands for
 * the labels 0 and 1, and i, j and k become 2, 3 and 4. */

#include "ops/products/einsum-parse.h"

#include <string.h>

#define N_CHARACTERS 128

typedef struct
{
  GtCall *call;
  const gchar *text;
  const gchar *cursor;
  /* How often each letter appears in the inputs, and its label. */
  gsize n_uses[N_CHARACTERS];
  guint8 labels[N_CHARACTERS];
  /* The most axes that an ellipsis stands for. They take the first labels. */
  gint n_hidden;
} Parser;

/* The subscripts of one operand or of the output, such as "i...j". */
typedef struct
{
  gint n_letters;
  guchar letters[GT_MAX_RANK];
  /* How many letters come before the ellipsis, or -1 if there is none. */
  gint ellipsis;
} Word;

static gboolean
fail_here (const Parser *self, const gchar *problem)
{
  return gt_fail (self->call, INVALID_ARGUMENT, "%s at column %d of '%.200s'", problem,
                  (gint) (self->cursor - self->text) + 1, self->text);
}

/* Reads up to a comma, an arrow or the end. */
static gboolean
read_word (Parser *self, Word *word)
{
  *word = (Word){ .ellipsis = -1 };
  for (; *self->cursor != '\0' && *self->cursor != ',' && strncmp (self->cursor, "->", 2) != 0;
       self->cursor++)
    if (g_ascii_isalpha (*self->cursor) && word->n_letters < GT_MAX_RANK)
      word->letters[word->n_letters++] = *self->cursor;
    else if (strncmp (self->cursor, "...", 3) == 0 && word->ellipsis < 0)
      {
        word->ellipsis = word->n_letters;
        self->cursor += 2;
      }
    else if (!g_ascii_isspace (*self->cursor))
      return fail_here (self, "unexpected character");
  return TRUE;
}

/* The first pass over the inputs: checks them against the operands, and counts the uses of letters. */
static gboolean
survey_inputs (Parser *self, GTensor *const *operands, gsize n_operands)
{
  gsize n_words = 0;
  Word word;

  for (gboolean has_more = TRUE; has_more; n_words++)
    {
      const GtArray *array = n_words < n_operands ? &operands[n_words]->array : NULL;

      if (!read_word (self, &word))
        return FALSE;
      if (array != NULL
          && (word.ellipsis < 0 ? word.n_letters != array->rank : word.n_letters > array->rank))
        return gt_fail (self->call, SHAPE,
                        "'%.200s' has %d labels for operand %" G_GSIZE_FORMAT ", of shape %s",
                        self->text, word.n_letters, n_words, GT_SHAPE (array));
      for (gint i = 0; i < word.n_letters; i++)
        self->n_uses[word.letters[i]]++;
      self->n_hidden = MAX (self->n_hidden, array != NULL ? array->rank - word.n_letters : 0);
      has_more = *self->cursor == ',';
      self->cursor += has_more;
    }
  return n_words == n_operands
         || gt_fail (self->call, INVALID_ARGUMENT,
                     "'%.200s' is for %" G_GSIZE_FORMAT " operands, not %" G_GSIZE_FORMAT,
                     self->text, n_words, n_operands);
}

/* Turns @word into labels. An ellipsis of fewer axes than the longest one takes the last of that one's
 * labels, as broadcasting aligns shapes at their ends. */
static void
spell_out (const Parser *self, const Word *word, gint n_hidden, GtLabels *labels)
{
  labels->rank = 0;
  for (gint i = 0; i <= word->n_letters; i++)
    {
      for (gint hidden = 0; i == word->ellipsis && hidden < n_hidden; hidden++)
        labels->labels[labels->rank++] = self->n_hidden - n_hidden + hidden;
      if (i < word->n_letters)
        labels->labels[labels->rank++] = self->labels[word->letters[i]];
    }
}

/* With no arrow, the output has the ellipsis and then the letters that were used once. */
static gboolean
read_output (Parser *self, Word *word)
{
  if (*self->cursor == '\0')
    {
      *word = (Word){ .ellipsis = 0 };
      for (gint letter = 0; letter < N_CHARACTERS; letter++)
        if (self->n_uses[letter] == 1)
          word->letters[word->n_letters++] = letter;
      return TRUE;
    }

  self->cursor += strlen ("->");
  if (!read_word (self, word) || (*self->cursor != '\0' && !fail_here (self, "a second output")))
    return FALSE;
  for (gint i = 0; i < word->n_letters; i++)
    if (self->n_uses[word->letters[i]] == 0 || memchr (word->letters, word->letters[i], i) != NULL)
      return gt_fail (self->call, INVALID_ARGUMENT,
                      "the output's label '%c' is repeated or in no input, in '%.200s'",
                      word->letters[i], self->text);
  if (word->ellipsis < 0 && self->n_hidden > 0)
    return gt_fail (self->call, INVALID_ARGUMENT,
                    "the output of '%.200s' needs a '...' for %d axes", self->text, self->n_hidden);
  return TRUE;
}

gboolean
gt_parse_equation (GtCall *call,
                   const gchar *text,
                   GTensor *const *operands,
                   gsize n_operands,
                   GtEquation *equation)
{
  Parser self = { .call = call, .text = text, .cursor = text };
  gint n_labels;
  Word word;

  if (!survey_inputs (&self, operands, n_operands) || !read_output (&self, &word))
    return FALSE;
  n_labels = self.n_hidden;
  memset (equation->letters, '.', sizeof equation->letters);
  for (gint letter = 0; letter < N_CHARACTERS; letter++)
    if (self.n_uses[letter] > 0)
      {
        if (!gt_check_rank (call, n_labels + 1))
          return FALSE;
        equation->letters[n_labels] = (gchar) letter;
        self.labels[letter] = n_labels++;
      }
  spell_out (&self, &word, self.n_hidden, &equation->output);

  self.cursor = text;
  for (gsize i = 0; i < n_operands; i++, self.cursor++)
    {
      read_word (&self, &word);
      spell_out (&self, &word, operands[i]->array.rank - word.n_letters, &equation->inputs[i]);
    }
  return TRUE;
}
