/* One step of each-type.h. */

#if KIND & (TEMPLATE_KINDS)
#include TEMPLATE
#endif
#undef TYPE_NAME
