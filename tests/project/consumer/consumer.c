/* Another project's program: it prints the sum of sin (0), sin (1) ... sin (99). */

#include <tensor-glib/tensor-glib.h>

int
main (void)
{
  GTensorDataType *f64 = gtensor_data_type_from_name ("f64", NULL);
  g_autoptr (GTensor) angles = gtensor_arange (f64, 0, 100, 1, NULL);
  g_autoptr (GTensor) sines = gtensor_sin (angles, NULL);
  g_autoptr (GTensor) total = gtensor_sum (sines, NULL);
  g_autoptr (GTensorScalar) value = gtensor_to_scalar (total, NULL);

  g_print ("%.17g %s\n", gtensor_scalar_get_double (value), gtensor_get_instruction_set ());
  return 0;
}
