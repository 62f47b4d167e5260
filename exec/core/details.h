/* The keys of a catalog entry's details. They are stored, so they never change. */
#pragma once

#define DETAIL_AUTOMATIC_CLUSTERING "cluster_by_auto"
#define DETAIL_COLUMN_TAGS "column_tags" /* by physical path */
#define DETAIL_COMMENT "comment"
#define DETAIL_KEYS "keys"
#define DETAIL_OWNER "owner"
#define DETAIL_PROPERTIES "properties"
#define DETAIL_TAGS "tags"

#define VIEW_COLUMNS "columns" /* each has a name, a source in the query, a type and a comment */
#define VIEW_EVOLVES "evolves" /* it has whatever columns its query has now */
#define VIEW_NAMESPACE "namespace" /* in which the query's names are looked up */
#define VIEW_QUERY "query"
