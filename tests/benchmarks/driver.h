#pragma once

/* What a case's C can use, beside its inputs by name and `GError **error`. */

#include <tensor-glib/tensor-glib.h>

typedef GTensor *(*Call) (GTensor *const *inputs, GError **error);

/* An array argument and its length. */
#define LIST(Item, ...) (Item[]){ __VA_ARGS__ }, sizeof ((Item[]){ __VA_ARGS__ }) / sizeof (Item)
#define AXES(...) LIST (gint, __VA_ARGS__)
#define SIZES(...) LIST (gint64, __VA_ARGS__)
#define TENSORS(...) LIST (GTensor *, __VA_ARGS__)
#define STRINGS(...) LIST (const gchar *, __VA_ARGS__)

#define TYPE(name) gtensor_data_type_from_name (name, NULL)

/* An object that is dropped when the call ends, within its time. */
#define TEMPORARY(object) keep_for_call (object)
gpointer keep_for_call (gpointer object);

gboolean call_gives (Call call, GTensor *const *inputs, GTensor *expected);

/* In bytes, or -1 if the call failed. */
gint64 result_size (Call call, GTensor *const *inputs);

/* Gives the seconds that they took, freeing their results included, or -1 if one failed. */
double time_calls (Call call, GTensor *const *inputs, gint64 n_calls);
