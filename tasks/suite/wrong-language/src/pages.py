from html import escape


class Pages:
    def __init__(self, phrases, stock):
        self.phrases = phrases
        self.stock = stock

    def item(self, name, cents):
        return f"<li>{escape(name)} {cents / 100:.2f} <button>{self.phrases.say('Buy')}</button></li>"

    def category(self, name, *, language):
        self.phrases.use(language)
        products = sorted(self.stock[name].items())
        heading = self.phrases.say("{count} products", count=len(products))
        return f"<h1>{heading}</h1><ul>{''.join(self.item(*product) for product in products)}</ul>"

    def home(self, *, language):
        self.phrases.use(language)
        links = "".join(f'<a href="/{escape(name)}">{escape(name)}</a>' for name in sorted(self.stock))
        return f"<h1>{self.phrases.say('Welcome')}</h1>{links}"
