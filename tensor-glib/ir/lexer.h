#pragma once

#include "ir/graph.h"

#define GT_MAX_TEXT_SIZE (1 << 20)

typedef enum
{
  GT_TOKEN_END,       /* of the text, or of the call once it has failed */
  GT_TOKEN_SEPARATOR, /* ';', or a line end outside brackets */
  GT_TOKEN_NUMBER,
  GT_TOKEN_NAME,
  GT_TOKEN_STRING,
  GT_TOKEN_SYMBOL,
} GtTokenKind;

typedef struct
{
  GtTokenKind kind;
  const gchar *start;
  gint length;
  GtPlace place;
  GTensorScalar number;
} GtToken;

typedef struct
{
  GtCall *call;
  GtToken token;
  /* What follows the token. */
  const gchar *rest;
  GtPlace place;
  gint n_open_brackets;
} GtLexer;

/* Checks the size and encoding of @text, and reads its first token. */
void gt_lexer_init (GtLexer *self, GtCall *call, const gchar *text);
void gt_lexer_advance (GtLexer *self);

/* After a failure has been dealt with, goes on from the end of the line where it was. */
void gt_lexer_skip_line (GtLexer *self);

/* Whether the token, or the one after it, is the symbol or word @text. */
gboolean gt_lexer_is_at (const GtLexer *self, const gchar *text);
gboolean gt_lexer_is_before (const GtLexer *self, const gchar *text);

/* Advances if the token is @text. */
gboolean gt_lexer_accept (GtLexer *self, const gchar *text);

/* Advances, and gives the name that was passed, or the content of the string. */
gchar *gt_lexer_take_text (GtLexer *self);

/* Reports that the token isn't @expected. Returns FALSE. */
gboolean gt_lexer_fail (GtLexer *self, const gchar *expected, const gchar *hint);
