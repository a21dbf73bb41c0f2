"""An address for every page. They are read from the server's routes, so that a new page is checked too."""

import re
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import quote
from urllib.request import urlopen

from web.trial import Trial

ROUTES = Path(__file__).parents[2] / "crates/web/src/server/routes.rs"
NOT_PAGES = {"/feed", "/follows.opml", "/sign-in", "/healthz", "/metrics"}


def pages(trial: Trial, is_signed_in: bool) -> list[str]:
    store = trial.store
    examples = {
        "/user": f"/user/{store.reader}",
        "/posts": f"/posts/{store.reader}",
        "/tag": f"/tag/{store.tag}",
        "/link": f"/link?name={quote(store.link, safe='')}",
        "/recommend": f"/recommend?tags={store.tag}",
        "/save": f"/save?url={quote(store.link, safe='')}",
        "/search": f"/search?q={store.tag}",
    }
    tables = re.findall(r"const (?:NAMED_PAGES|GET_ROUTES).*?\n\];", ROUTES.read_text(), re.DOTALL)
    routes = re.findall(r'\("(/[^"]*)",', "".join(tables))
    assert {*examples, *NOT_PAGES, "/", "/today"} <= set(routes), f"cannot read the routes in {ROUTES}"
    found = []
    for path in (examples.get(route, route) for route in routes if route not in NOT_PAGES):
        try:
            with urlopen(trial.site + path) as answer:
                assert answer.headers.get_content_type() == "text/html", f"add {path} to NOT_PAGES"
            found.append(path)
        except HTTPError as error:
            assert error.code == 401, f"{path} answers {error.code}: add an example with its parameters"
            found += [path] * is_signed_in
    return found
