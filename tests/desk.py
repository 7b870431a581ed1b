"""A workspace on a review, used as its pages use it, without a server."""

from importlib import resources

from rulebound.readers.names.maps import load_map
from rulebound.review import log
from rulebound.review.file import ReviewFile
from rulebound.review.format import INPUT
from rulebound.workspace import files, opening, records
from rulebound.workspace.actions import Asked, act
from rulebound.workspace.downloads import download
from rulebound.workspace.space import Workspace
from rulebound.workspace.writers import Wanted

EXAMPLES = resources.files("rulebound") / "examples"
TABLE = (EXAMPLES / "review.csv").read_text()
SECOND = TABLE.replace("Trial A,mortality,Y,Y,N,Low", "Trial A,mortality,PY,N,N,High").replace(
    "Trial C,pain,PY,NI,N,Some concerns,Y,Y,NI", "Trial C,pain,Y,NI,N,Some concerns,Y,Y,NI"
)
CODED = "Author,seq_gen,D2,D3,D4,D5,final\nAlder 2020,1,1,1,1,1,1\nBirch 2021,1,3,1,2,1,2\n"
CONCEALED = "The allocation was concealed in sealed, opaque, numbered envelopes that were opened only after enrolment."
AUTHOR = log.Author("first")


class Desk:
    def __init__(self, path, *inputs, rules=None, map=None, source=None):
        if not path.exists():
            ReviewFile.create(str(path))
        self.path, self.file = path, ReviewFile.open(str(path))
        self.space = Workspace(self.file, path.name)
        opening.take_in(
            self.space, AUTHOR, [str(each) for each in inputs], rules and str(rules), load_map(map)
        )
        if source:
            opening.take_in_reports(self.space, AUTHOR, str(source))

    def do(self, action, thing=0, subject="", value="", author=AUTHOR, **details):
        return act(self.space, author, Asked(action, thing, subject, value, details))

    def add(self, rules="rob2", study="Trial", **details):
        return self.do("add-record", rules=rules, study=study, **details).record

    def upload(self, kind, name, data, record=0):
        data = data.encode() if isinstance(data, str) else data
        return files.upload(self.space, AUTHOR, kind, name, data, record, "")[0]

    def undo(self):
        return self.do("undo", log.to_undo(self.file).number)

    def number(self, name, assessor=None):
        return next(
            each.number
            for each in self.space.records()
            if each.name.startswith(name) and assessor in (None, each.item.meta.get("assessor"))
        )

    @property
    def input(self):
        return self.file.things(INPUT)[0].number

    def checked(self, number):
        return self.space.checked(self.space.reader.held(number))

    def values(self, number, *ids):
        return [self.space.reader.held(number).item.value(each).read for each in ids]

    def found(self, number):
        return [(each.code, each.subject) for each in self.checked(number).result.findings]

    def form(self, number):
        return records.form_of(self.space, self.checked(number))

    def controls(self, number):
        return {each.subject: each for each in self.form(number).controls}

    def download(self, key, **wanted):
        return download(self.space, key, Wanted(**{name: str(each) for name, each in wanted.items()}))
