/* A threaded Perl crashes if a signal with a Perl handler reaches a thread without an interpreter.
   OpenBLAS has such threads, and they get any signal that comes while its handler is running. */

#if defined(USE_ITHREADS) && PERL_VERSION >= 32

static pthread_t perl_thread;
static Sighandler_t perls_handler;

#ifdef PERL_USE_3ARG_SIGHANDLER
#define SIGNAL_PARAMETERS int number, Siginfo_t *info, void *context
#define SIGNAL_ARGUMENTS number, info, context
#else
#define SIGNAL_PARAMETERS int number
#define SIGNAL_ARGUMENTS number
#endif

static void forward_signal(SIGNAL_PARAMETERS)
{
    if (PERL_GET_CONTEXT)
        perls_handler(SIGNAL_ARGUMENTS);
    else
        pthread_kill(perl_thread, number);
}

static void note_perl_thread(void)
{
    perl_thread = pthread_self();
}

static void keep_signals_in_perl(pTHX)
{
    if (aTHX != PL_curinterp || perls_handler)
        return;
    note_perl_thread();
    pthread_atfork(NULL, NULL, note_perl_thread);
    perls_handler = PL_csighandlerp;
    PL_csighandlerp = forward_signal;
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (!sigaction(number, NULL, &action) && (Sighandler_t)(void (*)(void))action.sa_handler == perls_handler) {
            action.sa_handler = (void (*)(int))(void (*)(void))forward_signal;
            sigaction(number, &action, NULL);
        }
    }
}

#else

static void keep_signals_in_perl(pTHX)
{
    PERL_UNUSED_CONTEXT;
}

#endif
