import json

from tests.support.browser import follow_sign_in_link
from tests.support.server import Server

PHONE = {"width": 360, "height": 740}
# With every fold open: whether the page scrolls sideways, and any text that is squeezed into a thin column.
FAULTS = """() => {
    for (const fold of document.querySelectorAll("main details")) fold.open = true;
    const { scrollWidth, clientWidth } = document.documentElement;
    const faults = scrollWidth > clientWidth ? [`${scrollWidth - clientWidth} px too wide`] : [];
    const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
    const range = new Range();
    while (texts.nextNode()) {
        range.selectNodeContents(texts.currentNode);
        const { width, height } = range.getBoundingClientRect();
        const text = range.toString().trim();
        if (width < 50 && height > 150 && /[a-z]/.test(text)) faults.push(`squeezed: ${text.slice(0, 30)}`);
    }
    return faults;
}"""


class WithLongNames(Server):
    def start(self):
        """Filled first, so that no worker takes a job that the filling waits for."""
        self.site = json.loads(self.python("from tests.support.long_names import print_pages; print_pages()"))
        super().start()


def is_page(answer):
    """And not a download, a fragment, or a way to another page."""
    return answer.status == 200 and "content-disposition" not in answer.headers and "<main" in answer.text()


def test_every_page_fits_a_phone_whatever_the_names(new_page):
    faults = {}
    with WithLongNames() as server:
        for who, starts in [("lead", "/"), ("reviewer", ("/studies/", "/assignments/"))]:
            page = new_page(server, viewport=PHONE)
            follow_sign_in_link(page, server.site["links"][who])
            for path in server.site["pages"]:
                if path.startswith(starts) and is_page(page.request.get(path, max_redirects=0)):
                    page.goto(path)
                    faults[who, path] = page.evaluate(FAULTS)
            page.close()
    assert len(faults) > 40
    assert {where: found for where, found in faults.items() if found} == {}
