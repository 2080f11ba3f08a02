class Phrases:
    def __init__(self, tables):
        self.tables = tables
        self.current = tables["en"]

    def available(self):
        return sorted(self.tables)

    def untranslated(self):
        wanted = set().union(*self.tables.values())
        return {language: sorted(wanted - set(table)) for language, table in self.tables.items()}

    def say(self, phrase, **values):
        return self.current.get(phrase, phrase).format(**values)

    def use(self, language):
        if language in self.tables:
            self.current = self.tables[language]
