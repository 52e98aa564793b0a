import os
import time

import pytest

from portal_extract import DocumentError
from portal_extract.extraction.workers import WorkerPool


@pytest.mark.parametrize(
    ("task", "reason"),
    [((time.sleep, 60), "timeout"), ((os._exit, 9), "worker_died"), ((int, "x"), "reader_error")],
)
def test_a_task_that_hangs_dies_or_raises_gets_its_reason_and_the_next_one_runs(task, reason):
    with WorkerPool(1) as pool:
        pool.submit(abs, 0).result()
        with pytest.raises(DocumentError) as error:
            pool.submit(*task, seconds=1).result()
        assert error.value.reason == reason
        assert pool.submit(abs, -2).result() == 2


def test_what_a_task_prints_does_not_corrupt_its_reply():
    with WorkerPool(2) as pool:
        tasks = [pool.submit(os.write, 1, b"x" * size) for size in range(9)]
        assert [task.result() for task in tasks] == list(range(9))
