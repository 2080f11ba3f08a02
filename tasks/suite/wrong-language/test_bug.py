from front import Front
from memo import Memo
from pages import Pages
from phrases import Phrases


def test_each_visitor_gets_their_own_language_or_english():
    german, french = {"Buy": "Kaufen", "Welcome": "Hallo"}, {"Buy": "Acheter", "Welcome": "Salut"}
    phrases = Phrases({"en": {}, "de": german, "fr": french})
    front = Front(Pages(phrases, {"tea": {"Assam": 450}}), Memo(clock=lambda: 1000))
    for header, table in [("fr-FR,fr;q=0.9", french), ("de-DE", german), ("da-DK", {})]:
        assert table.get("Buy", "Buy") in front.category("/tea", {"Accept-Language": header})[1]
        assert table.get("Welcome", "Welcome") in front.home({"Accept-Language": header})[1]
