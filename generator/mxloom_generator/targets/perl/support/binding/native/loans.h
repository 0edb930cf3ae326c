/* Perl values that the runtime borrows (loans). Only the interpreter that owns one may touch it. */

typedef struct loan loan;

/* One for each interpreter. It is never freed, as the runtime may outlive a thread. */
typedef struct lender {
    loan *returned;
    bool exiting;
} lender;

struct loan {
    lender *owner;
    SV *value;
    loan *next;
};

static lender *new_lender(pTHX)
{
    lender *made = PerlMemShared_calloc(1, sizeof *made);
    if (!made)
        croak("Out of memory");
    return made;
}

static int64_t lend(pTHX_ SV *value)
{
    dMY_CXT;
    loan *made = PerlMemShared_calloc(1, sizeof *made);
    if (!made)
        croak("Out of memory");
    made->owner = MY_CXT.self;
    made->value = newSVsv(value);
    return PTR2IV(made);
}

/* NULL if another thread owns it. */
static SV *lent_value(pTHX_ int64_t context)
{
    dMY_CXT;
    loan *found = INT2PTR(loan *, context);
    return found && found->owner == MY_CXT.self ? found->value : NULL;
}

/* The runtime calls this on any thread, so it only queues the loan for its owner. */
static void return_loan(int64_t context)
{
    loan *ended = INT2PTR(loan *, context);
    if (!ended)
        return;
    ended->next = __atomic_load_n(&ended->owner->returned, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&ended->owner->returned, &ended->next, ended, 1,
                                        __ATOMIC_RELEASE, __ATOMIC_RELAXED))
        continue;
}

static void free_returned_loans(pTHX)
{
    dMY_CXT;
    loan *ended = __atomic_exchange_n(&MY_CXT.self->returned, NULL, __ATOMIC_ACQUIRE);
    while (ended) {
        loan *next = ended->next;
        /* Mortal, so that no destructor runs before the call is over. */
        sv_2mortal(ended->value);
        PerlMemShared_free(ended);
        ended = next;
    }
}
