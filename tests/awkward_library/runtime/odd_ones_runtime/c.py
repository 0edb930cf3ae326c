"""Only enough for the spec to be generated."""


def f(**arguments):
    return None


class A:
    def __init__(self, **arguments): ...

    def __getattr__(self, name):
        return f


class B(A): ...


class C(B): ...


class D(A): ...


class E(A): ...
