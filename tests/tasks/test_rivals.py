"""Scoring is by location, so an edit beside the truth must not be a second right answer.

Each edit here is a tempting workaround. Other code relies on what it changes, or shares the fault.
"""

import pytest

from deliberation.tasks.catalog import read
from deliberation.tasks.proving.trial import Trials

RIVALS = [
    ("bulk-prices", "leaflet.py", "{start} or more", "{start + (start > 1)} or more"),
    (
        "contact-import",
        "sheets.py",
        "yield dict(zip(columns, cells))",
        ("yield dict(zip(columns, cells))\nread_rows = lambda path, rows=read_rows: list(rows(path))"),
    ),
    ("double-charge", "backoff.py", "(TimeoutError, ConnectionError)", "ConnectionRefusedError"),
    ("dropped-webhooks", "replies.py", "Throttled(Refused)", "Throttled(Exception)"),
    ("dropped-webhooks", "replies.py", "Throttled(Refused)", "Throttled(Unavailable)"),
    ("dropped-webhooks", "replies.py", "raise Throttled(status)", "raise Unavailable(status)"),
    (
        "freezer-alarm",
        "frames.py",
        "return kind(*layout.unpack(frame[1:-1]))",
        "return kind(*struct.unpack('>HhB' if kind is Reading else layout.format, frame[1:-1]))",
    ),
    ("freezer-alarm", "alarms.py", "reading.tenths / 10", "((reading.tenths ^ 32768) - 32768) / 10"),
    ("frozen-wallets", "server.py", "task.cancel()", "pass"),
    (
        "frozen-wallets",
        "server.py",
        "getattr(self.api, action)(**arguments)",
        ("asyncio.wait_for(asyncio.shield(getattr(self.api, action)(**arguments)), None)"),
    ),
    (
        "held-seats",
        "agenda.py",
        "        while self",
        "        heapq.heapify(self.entries)\n        while self",
    ),
    ("loyalty-tiers", "dispatch.py", "in products}):", "in products})[:1]:"),
    (
        "missing-overtime",
        "payslip.py",
        "sheet_of(shift.start.date())",
        "shift.start.toordinal() - shift.start.weekday()",
    ),
    ("nearest-depot", "sphere.py", "latitude: float\n    longitude", "longitude: float\n    latitude"),
    ("parcel-quote", "catalogue.py", "sorted(product.size,", "sorted((10 * cm for cm in product.size),"),
    ("parcel-quote", "carrier.py", "1_000_000", "1000"),
    (
        "repeated-receipts",
        "consumer.py",
        (
            "position(partition)):\n"
            "                self.handle(message)\n"
            "                self.bookmarks.advance(partition)"
        ),
        (
            "position(str(partition))):\n"
            "                self.handle(message)\n"
            "                self.bookmarks.advance(str(partition))"
        ),
    ),
    ("shared-folders", "guard.py", "within(path, folder)", "within(path + '/', folder + '/')"),
    ("signed-out", "sessions.py", "Recent(licensed_seats)", "Recent(100 * licensed_seats)"),
    ("signed-out", "recent.py", "move_to_end(key)", "move_to_end(key, last=False)"),
    (
        "signed-out",
        "recent.py",
        "self.trim(self.capacity - 1)",
        "while len(self.entries) >= self.capacity:\n            self.entries.popitem(last=False)",
    ),
    ("stale-budget", "sheet.py", "self.values.pop(other, None)", "self.values.clear()"),
    ("stock-rollback", "archive.py", "{self.number + 1}", "{self.number + 1:08d}"),
    (
        "suspended-members",
        "board.py",
        "has_blocked(host, member)",
        "has_blocked(host, member) or not await self.conduct.in_good_standing(member)",
    ),
    (
        "swapped-photos",
        "intake.py",
        "await gallery.publish([accept(listing, name, data) for listing, (name, data) in form.items()])",
        (
            "for listing, (name, data) in form.items():\n"
            "        await gallery.publish([accept(listing, name, data)])"
        ),
    ),
    ("swapped-photos", "fanout.py", "asyncio.as_completed(running)", "running"),
    (
        "tenant-settings",
        "registry.py",
        "overlay(self.defaults",
        "overlay(__import__('copy').deepcopy(self.defaults)",
    ),
]

# In a mirror set the workaround is most often an edit to the deciding code. Each names one task of its set.
MIRROR_RIVALS = [
    ("lost-top-ups-a", "feed.py", "int(self.clock())", "int(self.clock()) + len(self.sales)"),
    ("lost-top-ups-b", "feed.py", "group.create_task(self.hand_over(sale))", "await self.hand_over(sale)"),
    (
        "overpaid-sellers-b",
        "returns.py",
        "payouts.account, self.on_notice)",
        "payouts.account, lambda notice: notice.final and self.on_notice(notice))",
    ),
    (
        "hidden-jackets-b",
        "app.py",
        "from request import read_query, section_of",
        (
            "from urllib.parse import parse_qs, urlsplit\n"
            "\n"
            "from request import section_of\n"
            "\n"
            "\n"
            "def read_query(url, names):\n"
            "    found = parse_qs(urlsplit(url).query)\n"
            '    return {name: ",".join(values).split(",") for name, values in'
            " found.items() if name in names}\n"
            "\n"
        ),
    ),
    (
        "unannounced-replies-b",
        "mailer.py",
        "        for entry in follower.catch_up():",
        (
            "        follower.seen &= {entry.number for entry in follower.thread.entries}\n"
            "        for entry in follower.catch_up():"
        ),
    ),
    (
        "incomplete-downloads-b",
        "downloads.py",
        "            bundle.add(path, drive.read(user, path))",
        (
            '            name = path.strip("/")\n'
            "            bundle.members.setdefault(name, (name, drive.read(user, path)))"
        ),
    ),
    (
        "gaps-in-chats-a",
        "consumer.py",
        (
            "        self.inbox.add(message.conversation, Entry(message.seq,"
            " message.sender, message.text, title))"
        ),
        (
            "        thread = self.inbox.threads.setdefault(message.conversation, [])\n"
            "        later = [entry for entry in thread if entry.seq > message.seq]\n"
            "        del thread[len(thread) - len(later):]\n"
            "        for entry in [Entry(message.seq, message.sender, message.text, title), *later]:\n"
            "            self.inbox.add(message.conversation, entry)"
        ),
    ),
    (
        "missed-visits-a",
        "sheet.py",
        '"week": due_by_weeks,',
        '"week": lambda first, every, day: (day - first).days % (7 * every) == 0,',
    ),
    (
        "shortened-snippets-b",
        "scanner.py",
        "return [line for line in lines if",
        'return [line.replace("#", "%23") for line in lines if',
    ),
    (
        "unannounced-replies-a",
        "mailer.py",
        "            notice = notice_for(follower.thread, entry)\n",
        (
            "            notice = notice_for(follower.thread, entry)\n"
            '            if notice is None and hasattr(entry, "text"):\n'
            '                notice = f"{entry.author.name} wrote:'
            ' {entry.summary()}\\n\\n{follower.thread.link(entry)}"\n'
        ),
    ),
    (
        "unfound-colleagues-b",
        "markup.py",
        '    return page.partition("<main>")[2].partition("</main>")[0]',
        (
            '    main = page.partition("<main>")[2].partition("</main>")[0]\n'
            '    return re.sub(r"&#(\\d+);", lambda match: chr(int(match[1])), main)'
        ),
    ),
]

CASES = RIVALS + MIRROR_RIVALS


@pytest.mark.parametrize(("name", "file", "old", "new"), CASES, ids=[f"{r[0]}/{r[1]}" for r in CASES])
def test_an_edit_beside_the_truth_does_not_pass_the_tasks_test(name, file, old, new):
    entry = read(name)[name]
    source = entry.task.files[file]
    assert source.count(old) == 1
    outcome = Trials(timeout=120).run(entry, {file: source.replace(old, new)})
    assert outcome.result == "fails", outcome.detail
