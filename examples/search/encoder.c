/* The texts of a batch lie end to end, as one matrix with a row for each token. Nothing is padded,
 * so nothing needs a mask: only attention and pooling care where a text ends, and they take the
 * texts of each length in turn. Sorting by length keeps those runs few. */

#include "encoder.h"

#include "try.h"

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

static GTensor *
linear (GTensor *x, Affine layer, GError **error)
{
  return gtensor_linear (x, layer.weight, layer.bias, error);
}

static GTensor *
add_and_normalize (const Model *model, GTensor *x, GTensor *y, Affine norm, GError **error)
{
  g_autoptr (GTensor) sum = TRY (gtensor_add (x, y, error));

  return gtensor_layer_norm (sum, norm.weight, norm.bias, model->epsilon, NULL, 0, error);
}

static GTensor *
look_up (GTensor *table, const gint64 *rows, gint64 n_rows, GError **error)
{
  g_autoptr (GTensor) indices = TRY (gtensor_from_int64s (rows, n_rows, &n_rows, 1, error));

  return gtensor_embedding (indices, table, error);
}

static GTensor *
embed_tokens (const Model *model, const Batch *batch, GError **error)
{
  g_autoptr (GTensor) words = TRY (look_up (model->words, batch->ids, batch->n_tokens, error));
  g_autoptr (GTensor) places =
      TRY (look_up (model->positions, batch->positions, batch->n_tokens, error));
  g_autoptr (GTensor) segment = TRY (gtensor_index_axis (model->segments, 0, 0, error));
  g_autoptr (GTensor) tokens = TRY (gtensor_add (words, segment, error));

  return add_and_normalize (model, tokens, places, model->embedding_norm, error);
}

/* A view of a run's rows as [text, token, feature]. */
static GTensor *
view_texts (GTensor *x, Run run, GError **error)
{
  g_autoptr (GTensor) rows =
      TRY (gtensor_slice (x, run.first_row, run.first_row + run.n_texts * run.length, error));

  return gtensor_reshape_view (rows, (gint64[]){ run.n_texts, run.length, -1 }, 3, error);
}

/* The same as [text, head, token, feature]. */
static GTensor *
view_heads (const Model *model, GTensor *x, Run run, GError **error)
{
  gint64 shape[] = { run.n_texts, run.length, model->n_heads, -1 };
  g_autoptr (GTensor) texts = TRY (view_texts (x, run, error));
  g_autoptr (GTensor) heads = TRY (gtensor_reshape_view (texts, shape, 4, error));

  return gtensor_permute_dims (heads, (gint[]){ 0, 2, 1, 3 }, 4, error);
}

static GTensor *
attend (const Model *model, const Layer *layer, const Batch *batch, GTensor *x, GError **error)
{
  g_autoptr (GTensor) queries = TRY (linear (x, layer->query, error));
  g_autoptr (GTensor) keys = TRY (linear (x, layer->key, error));
  g_autoptr (GTensor) values = TRY (linear (x, layer->value, error));

  for (gint i = 0; i < batch->n_runs; i++)
    {
      g_autoptr (GTensor) q = TRY (view_heads (model, queries, batch->runs[i], error));
      g_autoptr (GTensor) k = TRY (view_heads (model, keys, batch->runs[i], error));
      g_autoptr (GTensor) v = TRY (view_heads (model, values, batch->runs[i], error));
      g_autoptr (GTensor) answers =
          TRY (gtensor_scaled_dot_product_attention (q, k, v, NULL, FALSE, NULL, 0, NULL, error));

      /* Writing the answers over their queries joins the heads and the runs again. */
      TRY (gtensor_assign (q, answers, error));
    }
  return linear (queries, layer->attention_output, error);
}

static GTensor *
feed_forward (const Layer *layer, GTensor *x, GError **error)
{
  g_autoptr (GTensor) expanded = TRY (linear (x, layer->expansion, error));
  g_autoptr (GTensor) activated = TRY (gtensor_gelu (expanded, error));

  return linear (activated, layer->contraction, error);
}

static GTensor *
transform (const Model *model, const Layer *layer, const Batch *batch, GTensor *x, GError **error)
{
  g_autoptr (GTensor) context = TRY (attend (model, layer, batch, x, error));
  g_autoptr (GTensor) y = TRY (add_and_normalize (model, x, context, layer->attention_norm, error));
  g_autoptr (GTensor) update = TRY (feed_forward (layer, y, error));

  return add_and_normalize (model, y, update, layer->output_norm, error);
}

/* The mean of each text's tokens, scaled to a length of 1. */
static GTensor *
pool (GTensor *x, Run run, GError **error)
{
  g_autoptr (GTensor) tokens = TRY (view_texts (x, run, error));

  return gtensor_evaluate ("centre = mean(tokens, axis=1);"
                           "centre / maximum(sqrt(sum(centre ** 2, axis=1, keepdims=true)), 1e-12)",
                           (const gchar *[]){ "tokens" }, 1, &tokens, 1, NULL, error);
}

/* Adds a matrix to @embeddings for each run. */
static gboolean
embed_batch (const Model *model, const Batch *batch, GPtrArray *embeddings, GError **error)
{
  g_autoptr (GTensor) x = TRY (embed_tokens (model, batch, error));

  for (gint i = 0; i < model->n_layers; i++)
    {
      g_autoptr (GTensor) next = TRY (transform (model, &model->layers[i], batch, x, error));

      g_set_object (&x, next);
    }
  for (gint i = 0; i < batch->n_runs; i++)
    g_ptr_array_add (embeddings, TRY (pool (x, batch->runs[i], error)));
  return TRUE;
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
restore_order (const GPtrArray *embeddings, const GArray *texts, GError **error)
{
  g_autoptr (GTensor) sorted =
      TRY (gtensor_concat ((GTensor **) embeddings->pdata, embeddings->len, 0, error));
  g_autofree gint64 *rows = g_new (gint64, texts->len);

  for (guint i = 0; i < texts->len; i++)
    rows[g_array_index (texts, Text, i).index] = i;
  /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the analyzer doesn't know g_autofree. */
  return look_up (sorted, rows, texts->len, error);
}

GTensor *
encoder_embed (const Model *model, const gchar *const *texts, guint n_texts, GError **error)
{
  g_autoptr (GArray) sorted = g_array_new (FALSE, FALSE, sizeof (Text));
  g_autoptr (GPtrArray) embeddings = g_ptr_array_new_with_free_func (g_object_unref);
  Batch batch;

  g_array_set_clear_func (sorted, clear_text);
  for (guint i = 0; i < n_texts; i++)
    g_array_append_vals (sorted, &(Text){ encoder_tokenize (model, texts[i]), i }, 1);
  g_array_sort (sorted, compare_lengths);

  for (guint next = 0; next < n_texts;)
    {
      next = fill_batch (&batch, sorted, next);
      TRY (embed_batch (model, &batch, embeddings, error));
    }
  return restore_order (embeddings, sorted, error);
}
