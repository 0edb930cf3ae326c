#define PERL_NO_GET_CONTEXT
#include "EXTERN.h"
#include "perl.h"
#include "XSUB.h"

#include "native/abi.h"
#include "native/objects.h"
#include "native/loans.h"
#include "native/scalars.h"
#include "native/values.h"
#include "native/callbacks.h"
#include "native/signals.h"

MODULE = AI::MXLoom::Internal::Native    PACKAGE = AI::MXLoom::Internal::Native

PROTOTYPES: DISABLE

BOOT:
{
    MY_CXT_INIT;
    NOTE_PERL_THREAD();
    keep_signals_in_perl(aTHX);
    MY_CXT.self = new_lender(aTHX);
    find_tables(aTHX);
}

void
CLONE(...)
  CODE:
    MY_CXT_CLONE;
    PERL_UNUSED_VAR(items);
    MY_CXT.self = new_lender(aTHX);
    find_tables(aTHX);
    hv_clear(MY_CXT.wrappers);

const char *
load(const char *path)
  CODE:
    RETVAL = load_library(path, invoke, return_loan);
  OUTPUT:
    RETVAL

SV *
start(const char *checksum)
  PREINIT:
    abi_result result = {0};
  CODE:
    RETVAL = abi.open_library(checksum, &result) == ABI_OK ? newSV(0) : decode(aTHX_ &result.value);
    abi.release(result.storage);
  OUTPUT:
    RETVAL

void
call(const char *key, AV *nodes, SV *scope, SV *file, IV line, SV *owner, bool is_subclass)
  PREINIT:
    abi_result result = {0};
    abi_caller caller;
    int32_t status;
    SV *value;
  CODE:
    caller = (abi_caller){handle_of(aTHX_ scope), SvOK(file) ? SvPV_nolen(file) : NULL, line};
    status = abi.call(&caller, key, encode_items(aTHX_ nodes), av_len(nodes) + 1, &result);
    resume_exit(aTHX_ &result);
    if (status == ABI_OK && SvROK(owner)) {
        own_handle(aTHX_ SvRV(owner), result.value.as.handle, is_subclass ? IS_SUBCLASS_INSTANCE : 0);
        value = owner;
    }
    else {
        value = sv_2mortal(decode(aTHX_ &result.value));
    }
    abi.release(result.storage);
    free_returned_loans(aTHX);
    ST(0) = boolSV(status == ABI_OK);
    ST(1) = value;
    XSRETURN(2);

# A fast path for a method that takes a string, an object or a number, and a flag, as overloaded operators do.
# Anything else, or a failure, gives nothing, and the general path then repeats the call.
void
operate(const char *key, SV *self, const char *word, SV *other, SV *flag, SV *scope)
  PREINIT:
    abi_result result = {0};
    abi_value arguments[4] = {{0}};
    abi_caller caller = {0};
    int32_t status;
    SV *value = NULL;
  CODE:
    if (!plain_operand(aTHX_ self, &arguments[0]) || !plain_operand(aTHX_ other, &arguments[2]))
        XSRETURN_EMPTY;
    arguments[1] = (abi_value){.tag = TAG_STRING, .size = strlen(word), .as.text = word};
    arguments[3] = (abi_value){.tag = TAG_BOOL, .as.integer = SvTRUE(flag)};
    caller.scope = handle_of(aTHX_ scope);
    status = abi.call(&caller, key, arguments, 4, &result);
    resume_exit(aTHX_ &result);
    if (status == ABI_OK)
        value = sv_2mortal(decode(aTHX_ &result.value));
    abi.release(result.storage);
    free_returned_loans(aTHX);
    if (!value)
        XSRETURN_EMPTY;
    ST(0) = value;
    XSRETURN(1);

void
reply(UV ticket, SV *node)
  PREINIT:
    abi_value value = {0};
  CODE:
    encode(aTHX_ node, &value);
    abi.reply(ticket, ABI_OK, &value);

SV *
handle(SV *object)
  CODE:
    SvGETMAGIC(object);
    RETVAL = magic_of(aTHX_ object) ? newSVuv(handle_of(aTHX_ object)) : newSV(0);
  OUTPUT:
    RETVAL

void
release(SV *object)
  PREINIT:
    MAGIC *magic;
  CODE:
    if ((magic = magic_of(aTHX_ object)))
        release_handle(aTHX_ SvRV(object), magic);

void
guard_keys(SV *object)
  CODE:
    if (magic_of(aTHX_ object))
        guard_keys(aTHX_ SvRV(object));

const char *
scalar_kind(SV *value)
  CODE:
    SvGETMAGIC(value);
    RETVAL = kind_of(aTHX_ value);
  OUTPUT:
    RETVAL
