"""A stand-in for the worker processes."""

from concurrent.futures import Future

from portal_extract.errors import DocumentError


def run_here(pool, function, *arguments, **limits):
    """In place of `WorkerPool.submit`, it runs the task in the test's own process."""
    future = Future()
    try:
        future.set_result(function(*arguments))
    except DocumentError as error:
        future.set_exception(error)
    return future
