from datetime import UTC, datetime, timedelta, timezone

from diary import Diary
from reminders import Reminders
from timers import Timers


def test_the_text_comes_two_hours_before_a_visit_later_in_the_week():
    now = datetime(2026, 2, 2, 12, tzinfo=UTC)
    sent = []

    def clock():
        return now

    timers = Timers(clock)
    reminders = Reminders(clock, timers, lambda phone, text: sent.append(now))
    Diary(timezone(timedelta(hours=-5)), clock, reminders).book("555-0100", "2026-02-05 11:00")
    for _ in range(24 * 7):
        now += timedelta(hours=1)
        timers.tick()
    assert sent == [datetime(2026, 2, 5, 14, tzinfo=UTC)]
