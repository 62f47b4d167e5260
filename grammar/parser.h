/* Tokens to a tree. Nothing here touches a table. */
#pragma once

#include "grammar/ast.h"
#include "lexer/splitter.h"

typedef enum { DIALECT_DATABRICKS, DIALECT_SPARK } sql_dialect;

MUST_CHECK ast_statement *parse_statement(context *cx, const piece *p, sql_dialect dialect);

/* For SQL that a table or a view has stored. Spans point into `text`. */
MUST_CHECK ast_expr *parse_expression_text(context *cx, const char *text);
MUST_CHECK ast_query *parse_query_text(context *cx, const char *text);

MUST_CHECK bool refuse_addition(context *cx, span where, const char *what);
