#include "model.h"

#include <json-glib/json-glib.h>
#include <string.h>

#define MAX_LAYERS 1000
#define MAX_SIZE G_MAXINT32

/* Sets @error, and gives FALSE. */
G_GNUC_PRINTF (2, 3)
static gboolean
refuse (GError **error, const gchar *format, ...)
{
  va_list arguments;

  va_start (arguments, format);
  g_propagate_error (error,
                     g_error_new_valist (G_IO_ERROR, G_IO_ERROR_INVALID_DATA, format, arguments));
  va_end (arguments);
  return FALSE;
}

/* Gives NULL unless the setting is there, and has that type. */
static JsonNode *
find_setting (JsonObject *config, const gchar *name, GType type)
{
  JsonNode *node = json_object_get_member (config, name);

  return node != NULL && json_node_get_value_type (node) == type ? node : NULL;
}

static gboolean
require_setting (JsonObject *config, const gchar *name, const gchar *value, GError **error)
{
  JsonNode *node = find_setting (config, name, G_TYPE_STRING);

  return (node != NULL && g_str_equal (json_node_get_string (node), value))
         || refuse (error, "%s must be \"%s\"", name, value);
}

static gboolean
read_size (
    JsonObject *config, const gchar *name, gint least, gint most, gint64 *size, GError **error)
{
  JsonNode *node = find_setting (config, name, G_TYPE_INT64);

  *size = node != NULL ? json_node_get_int (node) : 0;
  if (*size >= least && *size <= most)
    return TRUE;
  refuse (error, "%s must be a whole number from %d to %d", name, least, most);
  return FALSE;
}

static gboolean
read_config (Model *self, const gchar *path, GError **error)
{
  g_autoptr (JsonParser) parser = json_parser_new ();
  JsonNode *root, *epsilon;
  JsonObject *config;

  if (!json_parser_load_from_file (parser, path, error))
    return FALSE;
  root = json_parser_get_root (parser);
  if (root == NULL || !JSON_NODE_HOLDS_OBJECT (root))
    return refuse (error, "it isn't a JSON object");
  config = json_node_get_object (root);

  if (!require_setting (config, "model_type", "bert", error)
      || !require_setting (config, "hidden_act", "gelu", error)
      || (json_object_has_member (config, "position_embedding_type")
          && !require_setting (config, "position_embedding_type", "absolute", error))
      || !read_size (config, "hidden_size", 1, MAX_SIZE, &self->width, error)
      || !read_size (config, "intermediate_size", 1, MAX_SIZE, &self->inner_width, error)
      || !read_size (config, "num_attention_heads", 1, MAX_SIZE, &self->n_heads, error)
      || !read_size (config, "num_hidden_layers", 1, MAX_LAYERS, &self->n_layers, error)
      || !read_size (config, "vocab_size", 1, MAX_SIZE, &self->n_words, error)
      || !read_size (config, "max_position_embeddings", 2, MAX_SIZE, &self->n_positions, error)
      || !read_size (config, "type_vocab_size", 1, MAX_SIZE, &self->n_segments, error))
    return FALSE;
  if (self->width % self->n_heads != 0)
    return refuse (error, "hidden_size must be a multiple of num_attention_heads");

  epsilon = find_setting (config, "layer_norm_eps", G_TYPE_DOUBLE);
  self->epsilon = epsilon != NULL ? json_node_get_double (epsilon) : 0;
  return self->epsilon > 0 || refuse (error, "layer_norm_eps must be a small positive number");
}

/* Reads a matrix, or a vector if @n_columns is 0, as f32 in the given @order. The model owns it. Like
 * the library's functions, this and those below do nothing once the error is set. */
static GTensor *
read_tensor (Model *self,
             GTensorReader *reader,
             const gchar *name,
             gint64 n_rows,
             gint64 n_columns,
             GTensorOrder order,
             GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  GTensor *tensor = gtensor_reader_read (reader, name, NULL, scope);
  const gint64 *shape;
  gsize rank;

  if (tensor == NULL)
    return NULL;
  shape = gtensor_get_shape (tensor, &rank);
  if (rank != (n_columns > 0 ? 2 : 1) || shape[0] != n_rows || (rank == 2 && shape[1] != n_columns))
    refuse (scope, "%s doesn't have the shape that config.json implies", name);
  if (gtensor_get_value_data_type (tensor) != GTENSOR_F32)
    tensor = gtensor_astype (tensor, GTENSOR_F32, scope);
  if (order != GTENSOR_ORDER_ROW_MAJOR)
    tensor = gtensor_copy (tensor, order, scope);
  if (*scope != NULL)
    return NULL;
  g_ptr_array_add (self->tensors, g_object_ref (tensor));
  return tensor;
}

static GTensor *
read_table (Model *self, GTensorReader *reader, const gchar *kind, gint64 n_rows, GError **error)
{
  g_autofree gchar *name = g_strdup_printf ("embeddings.%s_embeddings.weight", kind);

  return read_tensor (self, reader, name, n_rows, self->width, GTENSOR_ORDER_ROW_MAJOR, error);
}

/* A normalization has no @n_inputs. */
static void
read_affine (Model *self,
             GTensorReader *reader,
             const gchar *prefix,
             gint64 n_outputs,
             gint64 n_inputs,
             Affine *affine,
             GError **error)
{
  g_autofree gchar *weight = g_strconcat (prefix, ".weight", NULL);
  g_autofree gchar *bias = g_strconcat (prefix, ".bias", NULL);

  /* A layer multiplies by the transpose of its weight, which this order makes once and for all. */
  affine->weight =
      read_tensor (self, reader, weight, n_outputs, n_inputs, GTENSOR_ORDER_COLUMN_MAJOR, error);
  affine->bias = read_tensor (self, reader, bias, n_outputs, 0, GTENSOR_ORDER_ROW_MAJOR, error);
}

static void
read_layer (Model *self, GTensorReader *reader, gint index, GError **error)
{
  Layer *layer = &self->layers[index];
  const struct
  {
    const gchar *name;
    Affine *affine;
    gint64 n_outputs, n_inputs;
  } parts[] = {
    { "attention.self.query", &layer->query, self->width, self->width },
    { "attention.self.key", &layer->key, self->width, self->width },
    { "attention.self.value", &layer->value, self->width, self->width },
    { "attention.output.dense", &layer->attention_output, self->width, self->width },
    { "attention.output.LayerNorm", &layer->attention_norm, self->width, 0 },
    { "intermediate.dense", &layer->expansion, self->inner_width, self->width },
    { "output.dense", &layer->contraction, self->width, self->inner_width },
    { "output.LayerNorm", &layer->output_norm, self->width, 0 },
  };

  for (gsize i = 0; i < G_N_ELEMENTS (parts); i++)
    {
      g_autofree gchar *prefix = g_strdup_printf ("encoder.layer.%d.%s", index, parts[i].name);

      read_affine (self, reader, prefix, parts[i].n_outputs, parts[i].n_inputs, parts[i].affine,
                   error);
    }
}

static gboolean
read_weights (Model *self, const gchar *path, GError **error)
{
  g_autoptr (GTensorRefScope) scope = gtensor_ref_scope_new (error);
  g_autoptr (GTensorReader) reader = gtensor_reader_open (path, NULL, NULL, scope);

  self->words = read_table (self, reader, "word", self->n_words, scope);
  self->positions = read_table (self, reader, "position", self->n_positions, scope);
  self->segments = read_table (self, reader, "token_type", self->n_segments, scope);
  read_affine (self, reader, "embeddings.LayerNorm", self->width, 0, &self->embedding_norm, scope);
  self->layers = g_new0 (Layer, self->n_layers);
  for (gint i = 0; i < self->n_layers; i++)
    read_layer (self, reader, i, scope);
  return *scope == NULL;
}

static gboolean
read_vocabulary (Model *self, const gchar *path, GError **error)
{
  self->tokenizer = tokenizer_load (path, error);
  if (self->tokenizer == NULL)
    return FALSE;
  return tokenizer_get_n_tokens (self->tokenizer) == self->n_words
         || refuse (error,
                    "it has %" G_GINT64_FORMAT " tokens, but vocab_size is %" G_GINT64_FORMAT,
                    tokenizer_get_n_tokens (self->tokenizer), self->n_words);
}

Model *
model_load (const gchar *folder, GError **error)
{
  static const struct
  {
    const gchar *name;
    gboolean (*read) (Model *self, const gchar *path, GError **error);
  } files[] = {
    { "config.json", read_config },
    { "vocab.txt", read_vocabulary },
    { "model.safetensors", read_weights },
  };
  Model *self = g_new0 (Model, 1);

  self->tensors = g_ptr_array_new_with_free_func (g_object_unref);
  for (gsize i = 0; i < G_N_ELEMENTS (files); i++)
    {
      g_autofree gchar *path = g_build_filename (folder, files[i].name, NULL);

      if (!g_file_test (path, G_FILE_TEST_IS_REGULAR))
        g_set_error (error, G_IO_ERROR, G_IO_ERROR_NOT_FOUND,
                     "%s is missing: a model is a folder with config.json, vocab.txt and "
                     "model.safetensors",
                     path);
      else if (files[i].read (self, path, error))
        continue;
      else if (error != NULL && strstr ((*error)->message, path) == NULL)
        g_prefix_error (error, "%s: ", path);
      model_free (self);
      return NULL;
    }
  return self;
}

void
model_free (Model *self)
{
  g_clear_pointer (&self->tokenizer, tokenizer_free);
  g_ptr_array_unref (self->tensors);
  g_free (self->layers);
  g_free (self);
}
