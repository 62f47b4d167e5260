#include "catalog/parquet/footer.h"

#include "base/text.h"
#include "catalog/parquet/input.h"

enum { TRAILER_SIZE = 8, FIRST_READ = 32 << 10, FOOTER_LIMIT = 64 << 20, DEPTH_LIMIT = 250 };

/* Field ids, from parquet.thrift. */
enum { FILE_SCHEMA = 2, FILE_ROW_GROUPS = 4 };
enum {
    ELEMENT_TYPE = 1,
    ELEMENT_WIDTH,
    ELEMENT_REPETITION,
    ELEMENT_NAME,
    ELEMENT_CHILD_COUNT,
    ELEMENT_CONVERTED_TYPE,
    ELEMENT_LOGICAL_TYPE = 10,
};
enum { CONVERTED_MAP = 1, CONVERTED_MAP_KEY_VALUE, CONVERTED_LIST };
enum { LOGICAL_MAP = 2, LOGICAL_LIST };
enum { ROW_GROUP_CHUNKS = 1, ROW_GROUP_ROW_COUNT = 3 };
enum { CHUNK_METADATA = 3 };
enum {
    COLUMN_CODEC = 4,
    COLUMN_VALUE_COUNT,
    COLUMN_STORED_SIZE = 7,
    COLUMN_DATA_OFFSET = 9,
    COLUMN_DICTIONARY_OFFSET = 11,
};

static bool read_tail(context *cx, const parquet_file *file, size_t length, bytes *tail)
{
    buffer read = {.arena = cx->arena};
    TRY(store_read(cx, file->storage, file->location, file->size - (int64_t)length, length, &read));
    *tail = buffer_bytes(&read);
    return read.length == length || parquet_damaged(cx, file, "it shrank while it was being read");
}

static const thrift *read_footer(context *cx, const parquet_file *file)
{
    bytes tail;
    uint64_t length = 0;
    TRY(read_tail(cx, file, (size_t)MIN(file->size, FIRST_READ), &tail));
    TRY(tail.length >= TRAILER_SIZE || parquet_damaged(cx, file, "it is too short"));
    bytes trailer = {tail.data + tail.length - TRAILER_SIZE, TRAILER_SIZE};
    TRY((take_fixed(&trailer, 4, &length) && memcmp(trailer.data, "PAR1", 4) == 0) ||
        parquet_damaged(cx, file, "it is cut short, encrypted or not Parquet"));
    TRY(((int64_t)length <= file->size - TRAILER_SIZE && length <= FOOTER_LIMIT) ||
        parquet_damaged(cx, file, "its footer claims more than the file's size, or 64 MiB"));
    if (length + TRAILER_SIZE > tail.length)
        TRY(read_tail(cx, file, length + TRAILER_SIZE, &tail));
    bytes input = {tail.data + tail.length - TRAILER_SIZE - length, length};
    const thrift *footer = thrift_read(cx->arena, &input);
    TRY(footer || parquet_damaged(cx, file, "its footer is malformed"));
    return footer;
}

static parquet_group_kind group_kind_of(const parquet_node *group, const thrift *element)
{
    const parquet_node *only = group->children.count == 1 ? group->children.items[0] : NULL;
    if (!only || only->repetition != PARQUET_REPEATED)
        return GROUP_STRUCT;
    int64_t converted = thrift_integer(element, ELEMENT_CONVERTED_TYPE, -1);
    const thrift *logical = thrift_field(element, ELEMENT_LOGICAL_TYPE);
    if (converted == CONVERTED_LIST || thrift_field(logical, LOGICAL_LIST))
        return GROUP_LIST;
    bool is_map = converted == CONVERTED_MAP || converted == CONVERTED_MAP_KEY_VALUE ||
                  thrift_field(logical, LOGICAL_MAP);
    return is_map && only->children.count == 2 ? GROUP_MAP : GROUP_STRUCT;
}

static bool read_leaf(parquet_file *file, parquet_node *leaf, const thrift *element)
{
    static const size_t widths[] = {
        [PARQUET_INT32] = 4, [PARQUET_INT64] = 8,  [PARQUET_INT96] = 12,
        [PARQUET_FLOAT] = 4, [PARQUET_DOUBLE] = 8, [PARQUET_BYTE_ARRAY] = 0};
    int64_t type = thrift_integer(element, ELEMENT_TYPE, -1);
    int64_t width = thrift_integer(element, ELEMENT_WIDTH, 0);
    TRY(type >= PARQUET_BOOLEAN && type <= PARQUET_FIXED_BYTES);
    TRY(type != PARQUET_FIXED_BYTES || (width > 0 && width <= INT32_MAX));
    leaf->type = (parquet_type)type;
    leaf->width = type == PARQUET_FIXED_BYTES ? (size_t)width : widths[type];
    leaf->leaf_index = file->leaf_count++;
    return true;
}

/* The schema is stored flat, each group before its children. */
static parquet_node *read_node(arena *a, parquet_file *file, const thrift **next,
                               const parquet_node *parent, int depth)
{
    const thrift *element = *next, *name = thrift_field(element, ELEMENT_NAME);
    TRY(name && name->data.data && depth < DEPTH_LIMIT);
    *next = element->next;
    int64_t repetition =
        parent ? thrift_integer(element, ELEMENT_REPETITION, -1) : PARQUET_REQUIRED;
    TRY(repetition >= PARQUET_REQUIRED && repetition <= PARQUET_REPEATED);

    parquet_node *node = MAKE(a, parquet_node, .name = text_from_bytes(a, name->data),
                              .type = PARQUET_GROUP, .repetition = (parquet_repetition)repetition);
    if (parent) {
        node->definition_level = parent->definition_level + (repetition != PARQUET_REQUIRED);
        node->repetition_level = parent->repetition_level + (repetition == PARQUET_REPEATED);
    }
    int64_t child_count = thrift_integer(element, ELEMENT_CHILD_COUNT, 0);
    if (parent && child_count == 0 && thrift_field(element, ELEMENT_TYPE))
        return read_leaf(file, node, element) ? node : NULL;
    for (; child_count > 0; child_count--) {
        const parquet_node *child = read_node(a, file, next, node, depth + 1);
        TRY(child);
        list_push(a, &node->children, child);
    }
    node->group_kind = group_kind_of(node, element);
    return node;
}

static bool read_chunk(const parquet_file *file, const thrift *column, parquet_chunk *chunk)
{
    int64_t data = thrift_integer(column, COLUMN_DATA_OFFSET, -1);
    int64_t dictionary = thrift_integer(column, COLUMN_DICTIONARY_OFFSET, 0);
    bool dictionary_first = dictionary > 0 && (dictionary < data || data == 0);
    *chunk = (parquet_chunk){.offset = dictionary_first ? dictionary : data,
                             .size = thrift_integer(column, COLUMN_STORED_SIZE, -1),
                             .value_count = thrift_integer(column, COLUMN_VALUE_COUNT, -1),
                             .codec = thrift_integer(column, COLUMN_CODEC, -1)};
    return chunk->offset >= 0 && chunk->size >= 0 && chunk->value_count >= 0 &&
           chunk->size <= file->size - chunk->offset;
}

static bool read_row_group(arena *a, parquet_file *file, const thrift *stored)
{
    parquet_row_group *group = NEW(a, parquet_row_group);
    group->row_count = thrift_integer(stored, ROW_GROUP_ROW_COUNT, -1);
    group->chunks = NEW_ARRAY(a, parquet_chunk, file->leaf_count);
    const thrift *chunk = thrift_items(stored, ROW_GROUP_CHUNKS);
    for (size_t leaf = 0; leaf < file->leaf_count; leaf++, chunk = chunk->next)
        TRY(chunk && read_chunk(file, thrift_field(chunk, CHUNK_METADATA), &group->chunks[leaf]));
    list_push(a, &file->row_groups, group);
    return !chunk && group->row_count >= 0;
}

parquet_file *parquet_open(context *cx, storage *s, const char *location)
{
    file_info info;
    TRY(store_stat(cx, s, location, &info));
    parquet_file *file = MAKE(cx->arena, parquet_file, s, location, info.size);
    const thrift *footer = read_footer(cx, file);
    TRY(footer);
    const thrift *elements = thrift_items(footer, FILE_SCHEMA);
    file->root = read_node(cx->arena, file, &elements, NULL, 0);
    TRY((file->root && !elements) || parquet_damaged(cx, file, "its schema is malformed"));
    for (const thrift *group = thrift_items(footer, FILE_ROW_GROUPS); group; group = group->next)
        TRY(read_row_group(cx->arena, file, group) ||
            parquet_damaged(cx, file, "a row group does not fit its schema or its size"));
    return file;
}

const parquet_node *parquet_child(const parquet_node *group, const char *name)
{
    FOR_EACH (const parquet_node, child, group->children)
        if (text_equal(child->name, name))
            return child;
    return NULL;
}

const parquet_node *parquet_list_element(const parquet_node *list_group)
{
    const parquet_node *repeated = list_group->children.items[0];
    if (repeated->children.count != 1)
        return repeated;
    const parquet_node *inner = repeated->children.items[0];
    const char *suffix = text_after(repeated->name, list_group->name);
    bool is_legacy = inner->repetition == PARQUET_REPEATED || text_equal(repeated->name, "array") ||
                     text_equal(suffix, "_tuple");
    return is_legacy ? repeated : inner;
}
