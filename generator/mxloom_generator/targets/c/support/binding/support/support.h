/* Support for the typed functions. They describe their C types, and this layer converts. */
#ifndef MXL_SUPPORT_H
#define MXL_SUPPORT_H

#include "mxloom/types.h"
#include "walk.h"

typedef enum {
    FORM_BOOL,
    FORM_INT,
    FORM_FLOAT,
    FORM_STRING,
    FORM_BYTES,
    FORM_ARRAY,
    FORM_VALUE,
    FORM_ENUM,
    FORM_OBJECT,
    FORM_OPTIONAL,
    FORM_LIST,
    FORM_MAP,
    FORM_RECORD,
    FORM_CALLBACK,
} mxl_form;

typedef enum { ZERO_IS_ITSELF, ZERO_IS_NONE, ZERO_IS_DEFAULT } mxl_zero;

typedef struct mxl_type mxl_type;

typedef struct {
    const char *name;
    const mxl_type *type;
    size_t offset;
    mxl_zero zero;
} mxl_field;

struct mxl_type {
    mxl_form form;
    const char *name;
    size_t size;
    const mxl_type *item; /* Of an optional or a list. A map's is a record of key and value. */
    mxl_zero item_zero;
    const mxl_field *fields;
    const char *const *values;
    int count; /* Of fields or values. */
    mxl_value (*invoke)(const void *callback, const mxl_value *args, int64_t count,
                        mxl_frame *frame);
};

/* A C value to be sent. */
typedef struct {
    const char *name;
    const mxl_type *type;
    const void *place;
    mxl_zero zero;
} mxl_slot;

/* The layout that all lists and maps share, and the one that all callbacks share. */
typedef struct {
    const void *items;
    int64_t count;
} mxl_any_list;

typedef struct {
    void (*call)(void);
    void *user_data;
    void (*destroy)(void *user_data);
} mxl_any_callback;

extern const mxl_type mxl__bool, mxl__int, mxl__float, mxl__string, mxl__bytes, mxl__array,
    mxl__value, mxl__scope, mxl__list_of_int;

/* frame.c. If memory runs out, the item is released at once and the frame gets an error. */
bool mxl_hold(void (*let_go)(uint64_t thing), uint64_t thing, mxl_frame *frame);
void mxl_hold_contents(const mxl_value *values, int64_t count, mxl_frame *frame);
void mxl_out_of_memory(mxl_frame *frame);

/* errors.c */
void mxl_fail_with(const mxl_value *error, mxl_frame *frame);
void mxl_reply_error(uint64_t ticket, const mxl_frame *frame);

/* encode.c. What the value points to is borrowed from the slot, or held by the frame. */
mxl_value mxl_encode(const char *function, const mxl_slot *slot, mxl_frame *frame);
mxl_value mxl_to_value(const char *function, const mxl_slot *slot, mxl_frame *frame);

/* decode.c. None gives zero. */
void mxl_decode(const mxl_type *type, const mxl_value *value, void *place, mxl_frame *frame);

/* closures.c */
mxl_value mxl_new_closure(const mxl_type *type, mxl_any_callback callback, mxl_frame *frame);
void mxl_count_sent_closures(const mxl_value *values, int64_t count);
void mxl_hold_closure(const mxl_value *value, mxl_frame *frame);
mxl_any_callback mxl_borrow_callback(const mxl_type *type, const mxl_value *value);
mxl_value mxl_refuse_count(const mxl_type *type, int64_t count, mxl_frame *frame);

/* call.c. The slots end with a zeroed one. After an error, the result is zero. */
void mxl_typed_call(const char *function, const mxl_slot *slots, const mxl_type *returns,
                    void *result, mxl_frame *frame);

#endif
