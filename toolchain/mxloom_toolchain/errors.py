"""What goes wrong while getting a toolchain or building with it."""


class ToolchainError(Exception):
    """The message is complete, and meant for the user."""


class UnavailableError(ToolchainError):
    """Something is not on this machine and could not be fetched, so its work is skipped."""


class BuildError(ToolchainError):
    """A tool ran and failed. The message holds its output."""
