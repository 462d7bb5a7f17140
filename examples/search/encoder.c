/* The texts of a batch lie end to end, as one matrix with a row for each token. Nothing is padded,
 * so nothing needs a mask: only attention and pooling care where a text ends, and they take the
 * texts of each length in turn. Sorting by length keeps those runs few. */

#include "encoder.h"

/* Where sentence-transformers cuts a text for all-MiniLM-L6-v2. */
#define MAX_TOKENS 256
/* Enough rows for products to run at full speed, in a few tens of megabytes. */
#define BATCH_TOKENS 2048
/* Attention scores each pair of a text's tokens. Where a device holds all the scores,
 * so many pairs in a run bound their memory. */
#define RUN_PAIRS 32768

typedef struct
{
  GArray *ids;
  /* Its place among the caller's texts. */
  guint index;
} Text;

/* Texts of one length, which start at a row of the batch. */
typedef struct
{
  gint64 first_row, n_texts, length;
} Run;

typedef struct
{
  gint64 ids[BATCH_TOKENS];
  gint64 positions[BATCH_TOKENS];
  gint64 n_tokens;
  /* A text has at least [CLS] and [SEP]. */
  Run runs[BATCH_TOKENS / 2];
  gint n_runs;
} Batch;

/* A function that takes a scope leaves its tensors there. One that takes a GError opens a scope of its
 * own, so that its large intermediate results are freed as it returns. */

static GTensor *
linear (GTensor *x, Affine layer, GTensorRefScope *scope)
{
  return gtensor_linear (x, layer.weight, layer.bias, scope);
}

static GTensor *
add_and_normalize (const Model *model, GTensor *x, GTensor *y, Affine norm, GTensorRefScope *scope)
{
  return gtensor_layer_norm (gtensor_add (x, y, scope), norm.weight, norm.bias, model->epsilon,
                             NULL, 0, scope);
}

static GTensor *
look_up (GTensor *table, const gint64 *rows, gint64 n_rows, GTensorRefScope *scope)
{
  return gtensor_embedding (gtensor_from_int64s (rows, n_rows, &n_rows, 1, scope), table, scope);
}

static GTensor *
embed_tokens (const Model *model, const Batch *batch, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *words = look_up (model->words, batch->ids, batch->n_tokens, scope);
  GTensor *places = look_up (model->positions, batch->positions, batch->n_tokens, scope);
  GTensor *tokens = gtensor_add (words, gtensor_index_axis (model->segments, 0, 0, scope), scope);

  return gtensor_ref_scope_keep (
      scope, add_and_normalize (model, tokens, places, model->embedding_norm, scope));
}

/* A view of a run's rows as [text, token, feature]. */
static GTensor *
view_texts (GTensor *x, Run run, GTensorRefScope *scope)
{
  GTensor *rows = gtensor_slice (x, run.first_row, run.first_row + run.n_texts * run.length, scope);

  return gtensor_reshape_view (rows, (gint64[]){ run.n_texts, run.length, -1 }, 3, scope);
}

/* The same as [text, head, token, feature]. */
static GTensor *
view_heads (const Model *model, GTensor *x, Run run, GTensorRefScope *scope)
{
  gint64 shape[] = { run.n_texts, run.length, model->n_heads, -1 };
  GTensor *heads = gtensor_reshape_view (view_texts (x, run, scope), shape, 4, scope);

  return gtensor_permute_dims (heads, (gint[]){ 0, 2, 1, 3 }, 4, scope);
}

static GTensor *
attend (const Model *model, const Layer *layer, const Batch *batch, GTensor *x, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *queries = linear (x, layer->query, scope);
  GTensor *keys = linear (x, layer->key, scope);
  GTensor *values = linear (x, layer->value, scope);

  for (gint i = 0; i < batch->n_runs; i++)
    {
      g_autoptr (GTensorRefScope) step = gtensor_ref_scope_new (scope);
      GTensor *q = view_heads (model, queries, batch->runs[i], step);
      GTensor *k = view_heads (model, keys, batch->runs[i], step);
      GTensor *v = view_heads (model, values, batch->runs[i], step);

      /* Writing the answers over their queries joins the heads and the runs again. */
      gtensor_assign (
          q, gtensor_scaled_dot_product_attention (q, k, v, NULL, FALSE, NULL, 0, NULL, step),
          step);
    }
  return gtensor_ref_scope_keep (scope, linear (queries, layer->attention_output, scope));
}

static GTensor *
feed_forward (const Layer *layer, GTensor *x, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *hidden = gtensor_gelu (linear (x, layer->expansion, scope), scope);

  return gtensor_ref_scope_keep (scope, linear (hidden, layer->contraction, scope));
}

static GTensor *
transform (const Model *model, const Layer *layer, const Batch *batch, GTensor *x, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);

  x = add_and_normalize (model, x, attend (model, layer, batch, x, scope), layer->attention_norm,
                         scope);
  x = add_and_normalize (model, x, feed_forward (layer, x, scope), layer->output_norm, scope);
  return gtensor_ref_scope_keep (scope, x);
}

/* The mean of each text's tokens, scaled to a length of 1. */
static GTensor *
pool (GTensor *x, Run run, GTensorRefScope *scope)
{
  return gtensor_evaluate_with (
      "centre = mean(tokens, axis=1);"
      "centre / maximum(sqrt(sum(centre ** 2, axis=1, keepdims=true)), 1e-12)",
      scope, "tokens", view_texts (x, run, scope), NULL);
}

/* Adds a matrix to @embeddings for each run, which @outer owns. */
static void
embed_batch (const Model *model, const Batch *batch, GPtrArray *embeddings, GTensorRefScope *outer)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (outer);
  g_autoptr (GTensor) x = NULL;

  /* Only the latest result is held, so memory doesn't grow with the number of layers. */
  for (gint i = 0; i < model->n_layers; i++)
    {
      g_autoptr (GTensorRefScope) step = gtensor_ref_scope_new (scope);
      GTensor *input = i == 0 ? embed_tokens (model, batch, step) : x;

      g_set_object (&x, transform (model, &model->layers[i], batch, input, step));
    }
  for (gint i = 0; i < batch->n_runs; i++)
    g_ptr_array_add (embeddings, gtensor_ref_scope_keep (scope, pool (x, batch->runs[i], scope)));
}

static gboolean
has_room (Run run, gint64 length)
{
  return run.length == length && (run.n_texts + 1) * length * length <= RUN_PAIRS;
}

/* Takes as many of the sorted texts as fit, from @next on. Gives the first that is left. */
static guint
fill_batch (Batch *batch, const GArray *texts, guint next)
{
  batch->n_tokens = batch->n_runs = 0;
  for (; next < texts->len; next++)
    {
      const GArray *ids = g_array_index (texts, Text, next).ids;

      if (batch->n_tokens + ids->len > BATCH_TOKENS)
        break;
      if (batch->n_runs == 0 || !has_room (batch->runs[batch->n_runs - 1], ids->len))
        batch->runs[batch->n_runs++] = (Run){ batch->n_tokens, 0, ids->len };
      batch->runs[batch->n_runs - 1].n_texts++;
      for (guint i = 0; i < ids->len; i++, batch->n_tokens++)
        {
          batch->ids[batch->n_tokens] = g_array_index (ids, gint64, i);
          batch->positions[batch->n_tokens] = i;
        }
    }
  return next;
}

static gint
compare_lengths (gconstpointer a, gconstpointer b)
{
  return (gint) ((const Text *) a)->ids->len - (gint) ((const Text *) b)->ids->len;
}

static void
clear_text (gpointer text)
{
  g_array_unref (((Text *) text)->ids);
}

GArray *
encoder_tokenize (const Model *model, const gchar *text)
{
  return tokenizer_encode (model->tokenizer, text, MIN (MAX_TOKENS, model->n_positions));
}

/* Joins the runs' embeddings, and undoes the sorting. */
static GTensor *
restore_order (const GPtrArray *embeddings, const GArray *texts, GTensorRefScope *scope)
{
  GTensor *sorted = gtensor_concat ((GTensor **) embeddings->pdata, embeddings->len, 0, scope);
  g_autofree gint64 *rows = g_new (gint64, texts->len);

  for (guint i = 0; i < texts->len; i++)
    rows[g_array_index (texts, Text, i).index] = i;
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autofree. */
  return look_up (sorted, rows, texts->len, scope);
}

GTensor *
encoder_embed (const Model *model, const gchar *const *texts, guint n_texts, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (Text));
  g_autoptr (GPtrArray) embeddings = g_ptr_array_new ();
  Batch batch;

  g_array_set_clear_func (sorted, clear_text);
  for (guint i = 0; i < n_texts; i++)
    g_array_append_vals (sorted, &(Text){ encoder_tokenize (model, texts[i]), i }, 1);
  g_array_sort (sorted, compare_lengths);

  for (guint next = 0; next < n_texts;)
    {
      next = fill_batch (&batch, sorted, next);
      embed_batch (model, &batch, embeddings, scope);
    }
  return gtensor_ref_scope_keep (scope, restore_order (embeddings, sorted, scope));
}
