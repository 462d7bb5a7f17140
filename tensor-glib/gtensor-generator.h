#pragma once

#if !defined(GTENSOR_INSIDE) && !defined(GTENSOR_COMPILATION)
#error "Only <tensor-glib/tensor-glib.h> can be included directly."
#endif

#include <tensor-glib/gtensor-tensor.h>

G_BEGIN_DECLS

#define GTENSOR_TYPE_GENERATOR (gtensor_generator_get_type ())
GTENSOR_API
G_DECLARE_FINAL_TYPE (GTensorGenerator, gtensor_generator, GTENSOR, GENERATOR, GObject)

GTENSOR_API
GTensorGenerator *gtensor_generator_new (guint64 seed);

GTENSOR_API
guint64 gtensor_generator_get_seed (GTensorGenerator *self);

GTENSOR_API
guint64 gtensor_generator_get_counter (GTensorGenerator *self);

GTENSOR_API
void gtensor_generator_set_counter (GTensorGenerator *self, guint64 counter);

GTENSOR_API
GTensor *gtensor_generator_uniform (GTensorGenerator *self,
                                    GTensorDataType *data_type,
                                    const gint64 *shape,
                                    gsize n_dimensions,
                                    gdouble low,
                                    gdouble high,
                                    GError **error);

GTENSOR_API
GTensor *gtensor_generator_normal (GTensorGenerator *self,
                                   GTensorDataType *data_type,
                                   const gint64 *shape,
                                   gsize n_dimensions,
                                   gdouble mean,
                                   gdouble deviation,
                                   GError **error);

GTENSOR_API
GTensor *gtensor_generator_integers (GTensorGenerator *self,
                                     GTensorDataType *data_type,
                                     const gint64 *shape,
                                     gsize n_dimensions,
                                     gint64 low,
                                     gint64 high,
                                     GError **error);

GTENSOR_API
GTensor *gtensor_generator_permutation (GTensorGenerator *self, gint64 n, GError **error);

GTENSOR_API
GTensorDevice *gtensor_generator_get_device (GTensorGenerator *self);

GTENSOR_API
void gtensor_generator_set_device (GTensorGenerator *self, GTensorDevice *device);

GTENSOR_API
GTensor *gtensor_generator_choice (GTensorGenerator *self,
                                   gint64 n,
                                   const gint64 *shape,
                                   gsize n_dimensions,
                                   gboolean replace,
                                   GTensor *weights,
                                   GError **error);

GTENSOR_API
GTensor *gtensor_generator_categorical (GTensorGenerator *self,
                                        GTensor *logits,
                                        gint axis,
                                        const gint64 *shape,
                                        gsize n_dimensions,
                                        GError **error);

G_END_DECLS
