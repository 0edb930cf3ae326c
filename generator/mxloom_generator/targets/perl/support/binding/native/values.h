/* Between the nodes that Internal::Encode makes and the ABI's values, and back to Perl's. */

static SV *element(pTHX_ AV *array, SSize_t index)
{
    SV **found = av_fetch(array, index, 0);
    return found ? *found : &PL_sv_undef;
}

/* Zeroed, which is TAG_DEFAULT, and freed with the caller's temporaries. */
static abi_value *new_values(pTHX_ SSize_t count)
{
    STRLEN size = (STRLEN)(count + 1) * sizeof(abi_value);
    return memset(SvPVX(sv_2mortal(newSV(size))), 0, size);
}

static void encode_loan(pTHX_ SV *value, abi_value *out)
{
    out->tag = TAG_HOST_VALUE;
    out->detail = abi.host_id;
    out->as.integer = SvOK(value) ? lend(aTHX_ value) : 0;
}

static void encode_object(pTHX_ SV *object, MAGIC *magic, abi_value *out)
{
    if (magic->mg_private & IS_SUBCLASS_INSTANCE) {
        abi_value *parts = new_values(aTHX_ 2);
        *out = (abi_value){.tag = TAG_HOST_OBJECT, .size = 2, .as.items = parts};
        encode_loan(aTHX_ object, &parts[1]);
        out = &parts[0];
    }
    out->tag = TAG_OBJECT;
    out->as.handle = PTR2UV(magic->mg_ptr);
}

static const abi_value *encode_items(pTHX_ AV *nodes);

/* A node is undef for an argument that was left out, an object, or [tag, payload, detail]. */
static void encode(pTHX_ SV *node, abi_value *out)
{
    MAGIC *magic = magic_of(aTHX_ node);
    SV *payload;
    STRLEN length;
    if (magic) {
        encode_object(aTHX_ node, magic, out);
        return;
    }
    if (!SvROK(node) || SvTYPE(SvRV(node)) != SVt_PVAV)
        return;
    out->tag = (int32_t)SvIV(element(aTHX_ (AV *)SvRV(node), 0));
    payload = element(aTHX_ (AV *)SvRV(node), 1);
    if (av_len((AV *)SvRV(node)) == 2)
        out->detail = (int32_t)SvIV(element(aTHX_ (AV *)SvRV(node), 2));
    switch (out->tag) {
    case TAG_BOOL:
    case TAG_INT:
        out->as.integer = SvIV(payload);
        break;
    case TAG_FLOAT:
        out->as.real = (double)SvNV(payload);
        break;
    case TAG_STRING:
        out->as.text = SvPVutf8(payload, length);
        out->size = (int64_t)length;
        break;
    case TAG_BYTES:
        /* By reference, as it may be large. */
        out->as.text = SvPV(SvRV(payload), length);
        out->size = (int64_t)length;
        break;
    case TAG_LIST:
    case TAG_MAP:
    case TAG_ARRAY:
        out->as.items = encode_items(aTHX_ (AV *)SvRV(payload));
        out->size = (av_len((AV *)SvRV(payload)) + 1) / (out->tag == TAG_MAP ? 2 : 1);
        break;
    case TAG_HOST_VALUE:
        encode_loan(aTHX_ payload, out);
        break;
    }
}

static const abi_value *encode_items(pTHX_ AV *nodes)
{
    SSize_t count = av_len(nodes) + 1;
    abi_value *values = new_values(aTHX_ count);
    for (SSize_t index = 0; index < count; index++)
        encode(aTHX_ element(aTHX_ nodes, index), &values[index]);
    return values;
}

static SV *decode(pTHX_ const abi_value *value);

static SV *decode_items(pTHX_ const abi_value *items, int64_t count)
{
    AV *list = newAV();
    for (int64_t index = 0; index < count; index++)
        av_push(list, decode(aTHX_ &items[index]));
    return newRV_noinc((SV *)list);
}

static SV *new_object(pTHX_ HV *fields, const char *package)
{
    return sv_bless(newRV_noinc((SV *)fields), gv_stashpv(package, GV_ADD));
}

static SV *decode_map(pTHX_ const abi_value *map)
{
    HV *hash = newHV(), *fields = newHV(), *values = newHV();
    AV *keys = newAV();
    SV *tie;
    for (int64_t pair = 0; pair < map->size; pair++) {
        SV *key = decode(aTHX_ &map->as.items[2 * pair]);
        /* A copy, since older Perls would turn an integer key into a string. */
        SV *name = sv_2mortal(newSVsv(key));
        if (hv_exists_ent(values, name, 0)) {
            /* 12 and '12' are one key here. */
            SvREFCNT_dec(key);
            continue;
        }
        av_push(keys, key);
        (void)hv_store_ent(values, name, decode(aTHX_ &map->as.items[2 * pair + 1]), 0);
    }
    (void)hv_stores(fields, "keys", newRV_noinc((SV *)keys));
    (void)hv_stores(fields, "values", newRV_noinc((SV *)values));
    tie = new_object(aTHX_ fields, "AI::MXLoom::OrderedHash");
    sv_magic((SV *)hash, tie, PERL_MAGIC_tied, NULL, 0);
    SvREFCNT_dec(tie);
    return newRV_noinc((SV *)hash);
}

static SV *decode_array(pTHX_ const abi_value *array)
{
    HV *fields = newHV();
    (void)hv_stores(fields, "type", newSViv(array->detail));
    (void)hv_stores(fields, "shape", decode(aTHX_ &array->as.items[0]));
    (void)hv_stores(fields, "bytes", newRV_noinc(decode(aTHX_ &array->as.items[1])));
    return new_object(aTHX_ fields, "AI::MXLoom::PackedArray");
}

static SV *decode(pTHX_ const abi_value *value)
{
    SV *lent;
    switch (value->tag) {
    case TAG_BOOL:
        return newSVsv(boolSV(value->as.integer));
    case TAG_INT:
        return newSViv(value->as.integer);
    case TAG_FLOAT:
        return newSVnv(value->as.real);
    case TAG_STRING:
    case TAG_BYTES:
        return newSVpvn_utf8(value->size ? value->as.text : "", (STRLEN)value->size,
                             value->tag == TAG_STRING);
    case TAG_LIST:
        return decode_items(aTHX_ value->as.items, value->size);
    case TAG_MAP:
        return decode_map(aTHX_ value);
    case TAG_OBJECT:
        return wrap_handle(aTHX_ value->as.handle, value->detail);
    case TAG_ARRAY:
        return decode_array(aTHX_ value);
    case TAG_HOST_OBJECT:
        abi.release(value->as.items[0].as.handle);
        return decode(aTHX_ &value->as.items[1]);
    case TAG_HOST_VALUE:
        lent = value->detail == abi.host_id ? lent_value(aTHX_ value->as.integer) : NULL;
        return lent ? newSVsv(lent) : newSV(0);
    default:
        return newSV(0);
    }
}
