"""The time left that a progress line gives."""

from deliberation.progress import Bar


def test_the_time_left_is_not_judged_from_calls_that_end_together(capsys):
    bar, now = Bar(log_every=0), 0
    bar.get_time = lambda: now
    bar.add_task("", total=9)
    for done, seconds in enumerate([40, 40.5, 41, 70], start=1):
        now = seconds
        bar.show(done, 9, f"{done} calls")

    assert capsys.readouterr().err.splitlines()[-2:] == [
        "3 calls, 0:00:41 gone.",
        "4 calls, 0:01:10 gone, about 0:00:50 left.",
    ]
