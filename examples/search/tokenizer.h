/* BERT's uncased WordPiece tokeniser. */

#pragma once

#include <glib.h>

typedef struct _Tokenizer Tokenizer;

/* Reads a vocab.txt, in which the number of a line is the id of the token on it. */
Tokenizer *tokenizer_load (const gchar *path, GError **error);
void tokenizer_free (Tokenizer *self);
gint64 tokenizer_get_n_tokens (const Tokenizer *self);

/* Gives the ids, as gint64, of [CLS], as much of the UTF-8 @text as fits in @max_tokens, and [SEP]. */
GArray *tokenizer_encode (const Tokenizer *self, const gchar *text, guint max_tokens);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Tokenizer, tokenizer_free)
