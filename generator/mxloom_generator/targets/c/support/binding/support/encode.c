/* From typed C values to the ABI's. It continues after an error, so that every callback that was
   passed becomes a closure, whose destructor then runs. */
#include "support.h"

typedef struct {
    const char *function;
    const char *parameter;
    mxl_frame *frame;
    int depth;
} encoder;

static mxl_value encode(encoder *to, const mxl_type *type, const char *place, mxl_zero zero);

static mxl_value refuse(encoder *to, const mxl_type *type, const char *fault)
{
    mxl_fail(to->frame, MXL_KIND_VALUE, "%s: in '%s', a %s %s", to->function, to->parameter,
             type->name, fault);
    return mxl_none();
}

static bool bytes_are_zero(const char *place, size_t size)
{
    while (size && !place[size - 1])
        size--;
    return !size;
}

/* Member by member, since padding may hold anything. */
static bool is_zero(const mxl_type *type, const char *place)
{
    switch (type->form) {
    case FORM_VALUE:
        return ((const mxl_value *)place)->tag == MXL_DEFAULT;
    case FORM_ARRAY:
        return !((const mxl_array *)place)->data && !((const mxl_array *)place)->shape.items;
    case FORM_OPTIONAL:
        return !place[type->item->size] && is_zero(type->item, place);
    case FORM_RECORD:
        for (const mxl_field *field = type->fields; field < type->fields + type->count; field++)
            if (!is_zero(field->type, place + field->offset))
                return false;
        return true;
    default:
        return bytes_are_zero(place, type->size);
    }
}

static mxl_value encode_bytes(encoder *to, const mxl_type *type, mxl_bytes bytes)
{
    if (bytes.size < 0)
        return refuse(to, type, "has a negative size");
    if (bytes.size && !bytes.data)
        return refuse(to, type, "has null data");
    return (mxl_value){.tag = MXL_BYTES, .size = bytes.size, .as.bytes = bytes.size ? bytes.data : ""};
}

static mxl_value encode_array(encoder *to, const mxl_type *type, const mxl_array *array)
{
    static const int64_t element_sizes[] = {4, 8, 2, 1, 4, 1, 8, 1};
    if ((size_t)array->type >= sizeof element_sizes / sizeof *element_sizes)
        return refuse(to, type, "has an unknown element type");
    mxl_value *items = mxl_allocate(2, sizeof *items, to->frame);
    if (!items)
        return mxl_none();
    items[0] = encode(to, &mxl__list_of_int, (const char *)&array->shape, ZERO_IS_ITSELF);
    int64_t size = element_sizes[array->type];
    for (int64_t axis = 0; axis < items[0].size; axis++) {
        int64_t length = array->shape.items[axis];
        if (length < 0 || __builtin_mul_overflow(size, length, &size))
            return refuse(to, type, "has a negative or impossibly large shape");
    }
    items[1] = encode_bytes(to, type, (mxl_bytes){array->data, size});
    return (mxl_value){.tag = MXL_ARRAY, .detail = array->type, .size = 2, .as.items = items};
}

static mxl_value encode_items(encoder *to, const mxl_type *type, const char *place)
{
    mxl_any_list list;
    memcpy(&list, place, sizeof list);
    if (list.count < 0)
        return refuse(to, type, "has a negative count");
    if (list.count && !list.items)
        return refuse(to, type, "has null items");
    bool is_map = type->form == FORM_MAP;
    mxl_value *items = mxl_allocate((size_t)list.count, (is_map ? 2 : 1) * sizeof *items, to->frame);
    if (!items)
        return mxl_none();
    const char *item = list.items;
    for (int64_t i = 0; i < list.count; i++, item += type->item->size) {
        if (is_map) {
            const mxl_field *key = type->item->fields, *value = key + 1;
            items[2 * i] = encode(to, key->type, item + key->offset, key->zero);
            items[2 * i + 1] = encode(to, value->type, item + value->offset, value->zero);
        } else {
            items[i] = encode(to, type->item, item, type->item_zero);
        }
    }
    return is_map ? mxl_map_value(items, list.count) : mxl_list_value(items, list.count);
}

/* As a map, which can leave out the fields that keep their defaults. */
static mxl_value encode_record(encoder *to, const mxl_type *type, const char *place)
{
    mxl_value *items = mxl_allocate((size_t)type->count, 2 * sizeof *items, to->frame);
    if (!items)
        return mxl_none();
    int64_t pairs = 0;
    for (const mxl_field *field = type->fields; field < type->fields + type->count; field++) {
        items[2 * pairs] = mxl_string_value(field->name);
        items[2 * pairs + 1] = encode(to, field->type, place + field->offset, field->zero);
        pairs += items[2 * pairs + 1].tag != MXL_DEFAULT;
    }
    return mxl_map_value(items, pairs);
}

static mxl_value encode_callback(encoder *to, const mxl_type *type, const char *place)
{
    mxl_any_callback callback;
    memcpy(&callback, place, sizeof callback);
    mxl_value closure = mxl_new_closure(type, callback, to->frame);
    return callback.call ? closure : refuse(to, type, "has a null function");
}

static mxl_value encode_present(encoder *to, const mxl_type *type, const char *place)
{
    switch (type->form) {
    case FORM_BOOL:
        return mxl_bool_value(*(const bool *)place);
    case FORM_INT:
        return mxl_int_value(*(const int64_t *)place);
    case FORM_FLOAT:
        return mxl_float_value(*(const double *)place);
    case FORM_STRING:
        return is_zero(type, place) ? refuse(to, type, "is null")
                                    : mxl_string_value(*(const char *const *)place);
    case FORM_BYTES:
        return encode_bytes(to, type, *(const mxl_bytes *)place);
    case FORM_ARRAY:
        return encode_array(to, type, (const mxl_array *)place);
    case FORM_VALUE:
        return *(const mxl_value *)place;
    case FORM_ENUM: {
        int number = *(const int *)place;
        return number < 1 || number > type->count ? refuse(to, type, "is none of its constants")
                                                  : mxl_string_value(type->values[number - 1]);
    }
    case FORM_OBJECT:
        return is_zero(type, place) ? refuse(to, type, "has a null handle")
                                    : mxl_object_value(*(const mxl_handle *)place);
    case FORM_OPTIONAL:
        return encode(to, type->item, place, ZERO_IS_ITSELF);
    case FORM_LIST:
    case FORM_MAP:
        return encode_items(to, type, place);
    case FORM_RECORD:
        return encode_record(to, type, place);
    case FORM_CALLBACK:
        return encode_callback(to, type, place);
    }
    return mxl_none();
}

static mxl_value encode(encoder *to, const mxl_type *type, const char *place, mxl_zero zero)
{
    if (zero != ZERO_IS_ITSELF && is_zero(type, place))
        return (mxl_value){.tag = zero == ZERO_IS_NONE ? MXL_NONE : MXL_DEFAULT};
    if (to->depth == MAX_NESTING)
        return refuse(to, type, "is nested too deeply");
    to->depth++;
    mxl_value value = encode_present(to, type, place);
    to->depth--;
    return value;
}

mxl_value mxl_encode(const char *function, const mxl_slot *slot, mxl_frame *frame)
{
    encoder to = {function, slot->name, frame, 0};
    return encode(&to, slot->type, slot->place, slot->zero);
}

mxl_value mxl_to_value(const char *function, const mxl_slot *slot, mxl_frame *frame)
{
    mxl_frame stand_in = {0};
    mxl_value value = mxl_encode(function, slot, frame ? frame : &stand_in);
    mxl_clear(&stand_in);
    return frame ? value : mxl_none();
}

mxl_value mxl_array_value(mxl_array array, mxl_frame *frame)
{
    const mxl_slot slot = {"array", &mxl__array, &array, ZERO_IS_ITSELF};
    return mxl_to_value("mxl_array_value", &slot, frame);
}
