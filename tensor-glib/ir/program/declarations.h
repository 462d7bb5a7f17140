#pragma once

/* The lines that come before a program's body. */

#include "ir/parse.h"
#include "ir/program/listing.h"

gboolean gt_read_version (GtParser *parser);

/* Gives whether the line is a declaration, even a faulty one. */
gboolean gt_read_declaration (GtParser *parser, GtListing *listing);

/* The name that a declaration or a statement defines. */
gchar *gt_read_new_name (GtParser *parser);
GtType gt_read_type (GtParser *parser);

/* Notes what is past the limits that every device can meet. */
void gt_check_declarations (const GtListing *listing, GtFaults *faults);

void gt_append_declarations (GString *text, const GtInterface *interface);
