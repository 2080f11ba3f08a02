def preferences(header):
    """The languages of an Accept-Language header, best first."""
    ranked = []
    for part in header.split(","):
        tag, _, weight = part.strip().partition(";q=")
        ranked.append((float(weight or 1), tag.partition("-")[0].lower()))
    return [tag for _, tag in sorted(ranked, key=lambda pair: -pair[0])]


class Front:
    def __init__(self, pages, memo):
        self.pages = pages
        self.memo = memo

    def negotiate(self, headers):
        wanted = preferences(headers.get("Accept-Language", ""))
        known = self.pages.phrases.available()
        return next((tag for tag in wanted if tag in known), "en")

    def home(self, headers):
        return 200, self.memo.call(self.pages.home, language=self.negotiate(headers))

    def category(self, path, headers):
        name = path.strip("/")
        if name not in self.pages.stock:
            return 404, ""
        return 200, self.memo.call(self.pages.category, name, language=self.negotiate(headers))

    def serve(self, listener):
        for path, headers, respond in listener:
            respond(self.home(headers) if path == "/" else self.category(path, headers))
