/* Calls from the runtime. Neither die, exit nor a loop control may jump across its frames. */

#ifdef USE_ITHREADS
#define IS_PERL_THREAD (PERL_GET_CONTEXT != NULL)
#define NOTE_PERL_THREAD() NOOP
#else
static __thread bool is_perl_thread;
#define IS_PERL_THREAD is_perl_thread
#define NOTE_PERL_THREAD() (is_perl_thread = TRUE)
#endif

static void reply_with_error(pTHX_ uint64_t ticket, SV *error)
{
    static const char message[] = "a Perl callback died";
    abi_value parts[2] = {{.tag = TAG_STRING, .size = sizeof message - 1, .as.text = message}};
    encode_loan(aTHX_ sv_2mortal(newRV_noinc((SV *)av_make(1, &error))), &parts[1]);
    abi.reply(ticket, ABI_ERROR, &(abi_value){.tag = TAG_LIST, .size = 2, .as.items = parts});
}

static void run_callback(pTHX_ int64_t context, const abi_value *scope, const abi_value *args,
                         int64_t count, uint64_t ticket)
{
    dSP;
    SV *target = lent_value(aTHX_ context);
    ENTER;
    SAVETMPS;
    save_scalar(PL_errgv);
    /* A stack of its own hides the loops outside from `last` and `next`. */
    PUSHSTACKi(PERLSI_MAGIC);
    PUSHMARK(SP);
    mXPUSHu(ticket);
    /* Context 0 is the log, which each interpreter writes for itself. */
    XPUSHs(!context ? sv_2mortal(newRV_inc((SV *)get_cv("AI::MXLoom::Internal::Log::emit", GV_ADD)))
                    : target ? target : &PL_sv_undef);
    mXPUSHs(decode(aTHX_ scope));
    mXPUSHs(decode_items(aTHX_ args, count));
    PUTBACK;
    /* Only an eval out here also covers a signal's handler, which runs at the first statement. */
    call_pv("AI::MXLoom::Internal::Call::answer", G_SCALAR | G_EVAL);
    if (!SvOK(*PL_stack_sp))
        reply_with_error(aTHX_ ticket, ERRSV);
    PL_stack_sp--;
    POPSTACK;
    FREETMPS;
    LEAVE;
}

/* An interpreter can run only on its own thread, and the library may call from any. */
static void answer_without_perl(int64_t context, const abi_value *args, int64_t count, uint64_t ticket)
{
    static const char message[] = "a Perl callback cannot run on one of the library's own threads";
    abi_value parts[2] = {{.tag = TAG_STRING, .size = sizeof message - 1, .as.text = message}, {.tag = TAG_NONE}};
    if (context) {
        abi.reply(ticket, ABI_ERROR, &(abi_value){.tag = TAG_LIST, .size = 2, .as.items = parts});
        return;
    }
    if (count == 2)
        fprintf(stderr, "%.*s\n", (int)args[1].size, args[1].as.text);
    abi.reply(ticket, ABI_OK, &parts[1]);
}

static void invoke(int64_t context, const abi_value *scope, const abi_value *args, int64_t count,
                   uint64_t ticket)
{
    dTHX;
    int jump;
    if (!IS_PERL_THREAD) {
        answer_without_perl(context, args, count, ticket);
        return;
    }
    {
        dMY_CXT;
        dJMPENV;
        lender *volatile self = MY_CXT.self;
        if (self->exiting)
            return;
        JMPENV_PUSH(jump);
        if (jump)
            self->exiting = TRUE;
        else
            run_callback(aTHX_ context, scope, args, count, ticket);
        JMPENV_POP;
    }
}

/* Resumes an exit that a callback began, now that the runtime has unwound. */
static void resume_exit(pTHX_ const abi_result *result)
{
    dMY_CXT;
    if (!MY_CXT.self->exiting)
        return;
    MY_CXT.self->exiting = FALSE;
    abi.release(result->storage);
    JMPENV_JUMP(2);
}
