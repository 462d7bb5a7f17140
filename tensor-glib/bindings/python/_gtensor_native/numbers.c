/* 0-d tensors that stand for numbers, as NumPy's scalars do.
 *
 * After `history.append(total); total += step`, the list must still hold the old total. So `+=` gives a new
 * tensor in place of an element or of a computed number. Any other 0-d tensor, such as `zeros(())` or the
 * view `v[0, ...]`, is written to. */

#include "module.h"

static GQuark
origin_quark (void)
{
  static GQuark quark;

  return quark != 0 ? quark : (quark = g_quark_from_static_string ("gtensor-python-origin"));
}

GtOrigin
gt_get_origin (GTensor *tensor)
{
  return gtensor_get_n_dimensions (tensor) == 0
             ? GPOINTER_TO_INT (g_object_get_qdata ((GObject *) tensor, origin_quark ()))
             : GT_ORIGIN_OTHER;
}

GTensor *
gt_note_origin (GTensor *tensor, GtOrigin origin)
{
  if (tensor != NULL && origin != GT_ORIGIN_OTHER && gtensor_get_n_dimensions (tensor) == 0)
    g_object_set_qdata ((GObject *) tensor, origin_quark (), GINT_TO_POINTER (origin));
  return tensor;
}

void
gt_note_origins (PyObject *result, GtOrigin origin)
{
  gboolean is_tuple = PyTuple_Check (result);

  if (!is_tuple && !PyList_Check (result))
    gt_note_origin (gt_unwrap_tensor (result), origin);
  else
    for (Py_ssize_t i = 0; i < Py_SIZE (result); i++)
      gt_note_origin (
          gt_unwrap_tensor (is_tuple ? PyTuple_GetItem (result, i) : PyList_GetItem (result, i)),
          origin);
}
