/* Handles live in magic, out of reach of a subclass's DESTROY and of code that copies hashes. */

enum { IS_SUBCLASS_INSTANCE = 1 };

/* For each interpreter. Finding a hash by its name would take longer than a small call. */
#define MY_CXT_KEY "AI::MXLoom::Internal::Native::_guts" XS_VERSION
typedef struct {
    struct lender *self;
    HV *wrappers; /* Weak references, by handle. */
    HV *packages; /* By class id. */
} my_cxt_t;
START_MY_CXT

static void find_tables(pTHX)
{
    dMY_CXT;
    MY_CXT.wrappers = get_hv("AI::MXLoom::Internal::Native::_wrappers", GV_ADD);
    MY_CXT.packages = get_hv("AI::MXLoom::Internal::Spec::PACKAGE_OF_ID", GV_ADDMULTI);
}

static SV *find_wrapper(pTHX_ uint64_t handle)
{
    dMY_CXT;
    SV **entry = hv_fetch(MY_CXT.wrappers, (const char *)&handle, sizeof handle, 0);
    return entry && SvROK(*entry) ? SvRV(*entry) : NULL;
}

static int release_handle(pTHX_ SV *object, MAGIC *magic)
{
    uint64_t handle = PTR2UV(magic->mg_ptr);
    if (!handle)
        return 0;
    magic->mg_ptr = NULL;
    /* The table itself may be gone by then. */
    if (PL_phase != PERL_PHASE_DESTRUCT) {
        dMY_CXT;
        SV *known = find_wrapper(aTHX_ handle);
        if (!known || known == object)
            (void)hv_delete(MY_CXT.wrappers, (const char *)&handle, sizeof handle, G_DISCARD);
    }
    abi.release(handle);
    return 0;
}

/* Another thread's copy of an object owns no reference to the handle. */
static int clear_copied_handle(pTHX_ MAGIC *magic, CLONE_PARAMS *params)
{
    PERL_UNUSED_CONTEXT;
    PERL_UNUSED_ARG(params);
    magic->mg_ptr = NULL;
    return 0;
}

static MGVTBL handle_magic = {.svt_free = release_handle, .svt_dup = clear_copied_handle};

static MAGIC *magic_of(pTHX_ SV *reference)
{
    if (!SvROK(reference) || SvTYPE(SvRV(reference)) != SVt_PVHV)
        return NULL;
    return mg_findext(SvRV(reference), PERL_MAGIC_ext, &handle_magic);
}

static uint64_t handle_of(pTHX_ SV *reference)
{
    MAGIC *magic = magic_of(aTHX_ reference);
    return magic ? PTR2UV(magic->mg_ptr) : 0;
}

static void own_handle(pTHX_ SV *object, uint64_t handle, U16 flags)
{
    MAGIC *magic = sv_magicext(object, NULL, PERL_MAGIC_ext, &handle_magic, NULL, 0);
    magic->mg_ptr = INT2PTR(char *, handle);
    magic->mg_flags |= MGf_DUP;
    magic->mg_private = flags;
    if (!find_wrapper(aTHX_ handle)) {
        dMY_CXT;
        SV *weak = sv_rvweaken(newRV_inc(object));
        (void)hv_store(MY_CXT.wrappers, (const char *)&handle, sizeof handle, weak, 0);
    }
}

/* Takes ownership of the reference that came with the handle. */
static SV *wrap_handle(pTHX_ uint64_t handle, int32_t class_id)
{
    SV *object = find_wrapper(aTHX_ handle);
    dMY_CXT;
    HE *package;
    if (object) {
        abi.release(handle);
        return newRV_inc(object);
    }
    package = hv_fetch_ent(MY_CXT.packages, sv_2mortal(newSViv(class_id)), 0, 0);
    object = (SV *)newHV();
    own_handle(aTHX_ object, handle, 0);
    return sv_bless(newRV_noinc(object), package ? gv_stashsv(HeVAL(package), GV_ADD)
                                                 : gv_stashpvs("AI::MXLoom::Object", GV_ADD));
}

/* Encodes a number, or an object that is not an instance of a user's subclass. */
static bool plain_operand(pTHX_ SV *operand, abi_value *value)
{
    MAGIC *magic = magic_of(aTHX_ operand);
    if (SvGMAGICAL(operand) || SvPOKp(operand))
        return false;
    if (magic && magic->mg_ptr && !magic->mg_private)
        *value = (abi_value){.tag = TAG_OBJECT, .as.handle = PTR2UV(magic->mg_ptr)};
    else if (SvIOK(operand) && !SvIsUV(operand))
        *value = (abi_value){.tag = TAG_INT, .as.integer = SvIVX(operand)};
    else if (SvNOK(operand))
        *value = (abi_value){.tag = TAG_FLOAT, .as.real = SvNVX(operand)};
    else
        return false;
    return true;
}

/* Perl calls this before each access to a guarded hash, with the key in the magic. */
static I32 refuse_method_name(pTHX_ IV action, SV *object)
{
    MAGIC *magic = mg_find(object, PERL_MAGIC_uvar);
    SV *key = magic ? magic->mg_obj : NULL;
    if (!key || !(action & (HV_FETCH_ISSTORE | HV_FETCH_LVALUE)) || !SvOBJECT(object))
        return 0;
    if (!gv_fetchmeth_sv(SvSTASH(object), key, 0, 0))
        return 0;
    magic->mg_obj = NULL;
    croak("A store to the key '%" SVf "' would not change the %s; use its method of that name", SVfARG(key),
          HvNAME(SvSTASH(object)));
}

static void guard_keys(pTHX_ SV *object)
{
    struct ufuncs guard = {.uf_val = refuse_method_name};
    if (!mg_find(object, PERL_MAGIC_uvar))
        sv_magic(object, NULL, PERL_MAGIC_uvar, (const char *)&guard, sizeof guard);
}
