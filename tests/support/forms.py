"""A page's forms and links, read as a browser would send and follow them."""

from dataclasses import dataclass, field
from html.parser import HTMLParser
from urllib.parse import urljoin


@dataclass
class Form:
    page: str
    action: str
    values: dict = field(default_factory=dict)
    """What it would send untouched: a list for each name."""
    inputs: list = field(default_factory=list)
    buttons: list = field(default_factory=list)
    """What each adds."""

    def send(self, client, **changes):
        headers = {"Referer": f"http://testserver{self.page}", "Origin": "http://testserver"}
        return client.post(self.action, self.values | changes, headers=headers)


class Page(HTMLParser):
    def __init__(self, response):
        super().__init__()
        self.path, self.forms, self.links = response.wsgi_request.get_full_path(), [], []
        self._form = self._select = self._textarea = None
        self.feed(response.text)

    def form_with(self, name):
        return next(form for form in self.forms if any(i.get("name") == name for i in form.inputs))

    def handle_starttag(self, tag, attributes):
        given = dict(attributes)
        if tag == "a":
            self.links.append(urljoin(self.path, given.get("href", "")))
        elif tag == "form" and given.get("method") == "post":
            self._form = Form(self.path, urljoin(self.path, given.get("action", "")))
            self.forms.append(self._form)
        elif self._form:
            self._read_control(tag, given)

    def _read_control(self, tag, given):
        values, name, value = self._form.values, given.get("name"), given.get("value")
        if tag == "button" and given.get("type") != "button":
            self._form.buttons.append({name: value or ""} if name else {})
        elif tag == "option" and ("selected" in given or self._select not in values):
            values[self._select] = [value]
        elif tag == "select":
            self._select = name
        elif tag == "textarea":
            self._textarea, values[name] = name, [""]
        elif tag == "input" and name and given.get("type") in ("checkbox", "radio"):
            if "checked" in given:
                values.setdefault(name, []).append(value or "on")
        elif tag == "input" and name and given.get("type") != "file":
            values[name] = [value or ""]
        if tag in ("input", "textarea", "select"):
            self._form.inputs.append(given)

    def handle_data(self, data):
        if self._textarea:
            self._form.values[self._textarea][0] += data

    def handle_endtag(self, tag):
        self._textarea = None
        if tag == "form":
            self._form = None
