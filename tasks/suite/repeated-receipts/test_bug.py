from bookmarks import Bookmarks
from consumer import Consumer
from health import dashboard
from receipts import sender
from topic import Topic


def test_a_deploy_repeats_no_receipt(tmp_path):
    topic, subjects = Topic(3), []
    handle = sender(lambda to, subject, body: subjects.append(subject))
    for number in range(12):
        email = f"buyer{number}@example.com"
        topic.append(email, {"number": number, "email": email, "items": [("Mug", 950)]})
        if number % 6 == 5:
            bookmarks = Bookmarks(tmp_path / "marks.json")
            Consumer(topic, bookmarks, handle).run(iter([1, 1, 0]).__next__)
    assert sorted(subjects) == sorted(f"Your receipt for order {number}" for number in range(12))
    assert dashboard(topic, Bookmarks(tmp_path / "marks.json"))["waiting"] == 0
