/* Turns texts into vectors that lie close together if the texts mean much the same. */

#pragma once

#include "model.h"

/* Gives the token ids of a UTF-8 text, cut short where the model stops reading. */
GArray *encoder_tokenize (const Model *model, const gchar *text);

/* Gives a matrix with a row of length 1 for each of the texts, of which there must be some. */
GTensor *
encoder_embed (const Model *model, const gchar *const *texts, guint n_texts, GError **error);
