/* Tells an embedded Python of its host's forks, as `os.fork` would. */
#include <pthread.h>

static int32_t mxl_py_meet_thread(void);

static _Thread_local struct {
    bool is_hosts;
    PyGILState_STATE state;
} this_fork;

static void before_fork(void)
{
    this_fork.is_hosts = !PyGILState_Check();
    if (this_fork.is_hosts) {
        /* This is the child's only thread, and Python 3.11 aborts if the last thread state is deleted. */
        mxl_py_meet_thread();
        this_fork.state = PyGILState_Ensure();
        PyOS_BeforeFork();
    }
}

static void after_fork(void (*tell_python)(void))
{
    if (this_fork.is_hosts) {
        tell_python();
        PyGILState_Release(this_fork.state);
    }
}

static void after_fork_in_parent(void)
{
    after_fork(PyOS_AfterFork_Parent);
}

static void after_fork_in_child(void)
{
    after_fork(PyOS_AfterFork_Child);
}

/* Call it once NumPy is loaded, so that these run before OpenBLAS's own. */
static void follow_forks(void)
{
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}
