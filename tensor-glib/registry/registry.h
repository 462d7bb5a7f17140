#pragma once

/* What can be done with any declared operation, without knowing which it is. */

#include "core/declaration.h"

/* Every declaration, and then NULL. The build writes this array. */
extern const GtDeclaration *const gt_declarations[];

/* Whether gtensor_call() can run the operation: it gives one tensor, and has a default for all but its
 * tensors. It then takes from @least to @most of those. */
gboolean gt_can_call_by_name (const GtDeclaration *declaration, gsize *least, gsize *most);

/* Works out the types, shapes and names of an operation's results, or its error, without computing or
 * allocating any elements, and without changing any argument. The results are placeholders: tensors with
 * all but elements, which may be arguments of further inference but must never reach a user.
 *
 * Faults that only the elements, the devices or the gradients would show aren't found. Literals keep
 * their values, so an operation on literals alone is computed. One that has a dynamic shape is refused. */
GtArgument gt_infer (GtCall *call, const GtDeclaration *declaration, const GtArgument *arguments);
