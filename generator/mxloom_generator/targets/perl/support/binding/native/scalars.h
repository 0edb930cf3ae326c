/* A scalar's original type. Using it as another type, such as by printing it, does not change that. */

static bool is_boolean(pTHX_ SV *value)
{
    PERL_UNUSED_CONTEXT;
#ifdef SvIsBOOL
    return SvIsBOOL(value);
#else
    /* A copy of true or false is a string, an integer and a real number at once. */
    return SvPOK(value) && SvIOK(value) && SvNOK(value)
        && (SvCUR(value) ? SvPVX(value) == PL_Yes : SvIVX(value) == 0);
#endif
}

static bool is_text(SV *value)
{
#if PERL_VERSION < 36
    /* These Perls mark a printed integer as a string too. */
    char digits[24];
    if (SvPOK(value) && SvIOK(value)) {
        snprintf(digits, sizeof digits, "%" IVdf, SvIVX(value));
        return strNE(digits, SvPVX(value));
    }
#endif
    return SvPOK(value);
}

static const char *kind_of(pTHX_ SV *value)
{
    if (is_boolean(aTHX_ value))
        return "bool";
    if (is_text(value))
        return "string";
    /* A comparison marks -0.0 as the integer 0 too. */
    if (SvNOK(value) && SvNVX(value) == 0 && signbit(SvNVX(value)))
        return "float";
    return SvIOK(value) ? "int" : SvNOKp(value) ? "float" : SvIOKp(value) ? "int" : "string";
}
