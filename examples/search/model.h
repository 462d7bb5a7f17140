/* A BERT model, as it is published: config.json, vocab.txt and model.safetensors. */

#pragma once

#include "tokenizer.h"

#include <tensor-glib/tensor-glib.h>

/* The parameters of a linear layer or of a normalization. */
typedef struct
{
  GTensor *weight;
  GTensor *bias;
} Affine;

typedef struct
{
  Affine query, key, value, attention_output, attention_norm;
  Affine expansion, contraction, output_norm;
} Layer;

typedef struct
{
  Tokenizer *tokenizer;
  gint64 width, inner_width, n_heads, n_layers, n_words, n_positions, n_segments;
  gdouble epsilon;

  GTensor *words, *positions, *segments;
  Affine embedding_norm;
  Layer *layers;
  /* Owns every tensor above. */
  GPtrArray *tensors;
} Model;

Model *model_load (const gchar *folder, GError **error);
void model_free (Model *self);

G_DEFINE_AUTOPTR_CLEANUP_FUNC (Model, model_free)
