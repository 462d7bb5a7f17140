#pragma once

/* What can be done with any declared operation, without knowing which it is. */

#include "core/declaration.h"

/* Every declaration, and then NULL. The build writes this array. */
extern const GtDeclaration *const gt_declarations[];

/* Works out the types, shapes and names of an operation's results, or its error, without computing or
 * allocating any elements. The results are placeholders: tensors with all but elements, which may be
 * arguments of further inference. Faults that only the elements would show aren't found. */
GtArgument gt_infer (GtCall *call, const GtDeclaration *declaration, const GtArgument *arguments);
