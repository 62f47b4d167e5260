/* From Arrow's layout to Python's objects. `convert` makes those that need a module of their own.
 */
#include "python/native.h"

typedef struct {
    const struct ArrowSchema *schema;
    const struct ArrowArray *array;
    PyObject *convert;
} column;

static PyObject *object_at(column c, int64_t row);

static bool bit_at(const void *bits, int64_t position)
{
    return ((const uint8_t *)bits)[position / 8] >> position % 8 & 1;
}

static column child_of(column c, int64_t index)
{
    return (column){c.schema->children[index], c.array->children[index], c.convert};
}

/* The items from `start` to `end` of one column; or, for a struct, its fields in the row `start`.
 */
static PyObject *list_of(column c, int64_t start, int64_t end, bool of_fields)
{
    Py_ssize_t count = (Py_ssize_t)(of_fields ? c.array->n_children : end - start);
    PyObject *list = PyList_New(count);
    for (Py_ssize_t i = 0; list && i < count; i++) {
        PyObject *item = of_fields ? object_at(child_of(c, i), start) : object_at(c, start + i);
        if (!item || PyList_SetItem(list, i, item) != 0)
            Py_CLEAR(list);
    }
    return list;
}

static PyObject *dict_at(column c, int64_t row)
{
    PyObject *dict = PyDict_New();
    for (int64_t i = 0; dict && i < c.array->n_children; i++) {
        PyObject *item = object_at(child_of(c, i), row);
        if (!item || PyDict_SetItemString(dict, c.schema->children[i]->name, item) != 0)
            Py_CLEAR(dict);
        Py_XDECREF(item);
    }
    return dict;
}

static PyObject *object_at(column c, int64_t row)
{
    const char *format = c.schema->format;
    if (*format == 'n' || (c.array->null_count && !bit_at(c.array->buffers[0], row)))
        return Py_NewRef(Py_None);
    if (strcmp(format, "+s") == 0)
        return dict_at(c, row);
    const void *data = c.array->buffers[1];
    const int32_t *words = data;
    switch (*format) {
    case '+':
        return list_of(child_of(c, 0), words[row], words[row + 1], false);
    case 'b':
        return PyBool_FromLong(bit_at(data, row));
    case 'c':
        return PyLong_FromLong(((const int8_t *)data)[row]);
    case 's':
        return PyLong_FromLong(((const int16_t *)data)[row]);
    case 'i':
        return PyLong_FromLong(words[row]);
    case 'l':
        return PyLong_FromLongLong(((const int64_t *)data)[row]);
    case 'f':
        return PyFloat_FromDouble(((const float *)data)[row]);
    case 'g':
        return PyFloat_FromDouble(((const double *)data)[row]);
    case 'u':
    case 'z':
        return Py_BuildValue(*format == 'u' ? "s#" : "y#",
                             (const char *)c.array->buffers[2] + words[row],
                             (Py_ssize_t)(words[row + 1] - words[row]));
    default: {
        Py_ssize_t width = *format == 'd' ? 16 : format[1] == 'd' ? 4 : 8;
        return PyObject_CallFunction(c.convert, "sy#", format, (const char *)data + row * width,
                                     width);
    }
    }
}

PyObject *batches_rows(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *capsule, *convert;
    Py_ssize_t most;
    const batches *b = PyArg_ParseTuple(arguments, "OOn", &capsule, &convert, &most)
                           ? PyCapsule_GetPointer(capsule, BATCHES_CAPSULE)
                           : NULL;
    PyObject *rows = b ? PyList_New(0) : NULL;
    for (size_t i = 0; rows && i < b->count; i++)
        for (int64_t at = 0; rows && at < b->arrays[i].length && PyList_Size(rows) < most; at++) {
            PyObject *row = list_of((column){&b->schema, &b->arrays[i], convert}, at, at, true);
            if (!row || PyList_Append(rows, row) != 0 || PyErr_CheckSignals() != 0)
                Py_CLEAR(rows);
            Py_XDECREF(row);
        }
    return rows;
}
