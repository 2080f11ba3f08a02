from front import Front
from memo import Memo
from pages import Pages
from phrases import Phrases


def test_each_visitor_gets_their_own_language_or_english():
    phrases = Phrases({"en": {}, "de": {"Buy": "Kaufen"}, "fr": {"Buy": "Acheter"}})
    front = Front(Pages(phrases, {"tea": {"Assam": 450}}), Memo(clock=lambda: 1000))
    for header, word in [("fr-FR,fr;q=0.9", "Acheter"), ("de-DE", "Kaufen"), ("da-DK", "Buy")]:
        assert word in front.get("/tea", {"Accept-Language": header})[1]
