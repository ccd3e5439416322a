"""A browser's profile, watched for faults, and a page that many tests can use in turn."""

import re

LITTLE_OPTIMISING = "--wasm-tiering-budget=1000000000"
"""For V8, which would otherwise spend longer optimising Pyodide than a test spends running it."""
WINDOW = {"width": 1024, "height": 768}

# document.open() drops every element and listener, and page.js runs again under a new name. The
# modules that it imports stay loaded, and with transport.js so does the site's Python.
STOP = """async () => {
  const script = document.querySelector("script[type=module]");
  if (!script) return;
  const { flush } = await import(new URL("links.js", script.src));
  for (let tries = 0; tries < 1500 && document.querySelector("[aria-busy=true]"); tries++) {
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  flush();  // or else the old link would be written over the next
  document.open();
  document.close();
}"""
START_AGAIN = """([link, html]) => new Promise((resolve) => {
  document.open();
  history.pushState(null, "", link);
  addEventListener("DOMContentLoaded", () => resolve());
  scrollTo(0, 0);
  document.write(html.replace("page.js", `page.js#${crypto.randomUUID()}`));
  document.close();
})"""


class Profile:
    """Any script error, dialog or request outside `address` is a fault."""

    def __init__(self, browser, address, viewport=WINDOW):
        self.address, self.requests, self._faults = address, [], []
        clipboard = ["clipboard-read", "clipboard-write"]
        context = browser.new_context(base_url=address, viewport=viewport, permissions=clipboard)
        context.on("request", self._watch)
        self.page = page = context.new_page()
        page.on("pageerror", lambda error: self._faults.append(error))
        page.on("dialog", lambda dialog: self._faults.append(dialog))
        self._goto, self._html = page.goto, None
        page.goto = self._visit

    def _watch(self, request):
        self.requests.append(request)
        if not request.url.startswith((self.address, "data:", "blob:")):
            self._faults.append(request)

    def _visit(self, url):
        """The root, "/", is the page's own folder, which for the site is a sub-path."""
        return self._goto(re.sub("^/", "./", url))

    def _start_again(self, url):
        self.page.goto = self._visit
        if self._html is None:
            self._html = self._visit(url).text()
        else:
            self.page.evaluate(START_AGAIN, [f".{url}", self._html])

    def lend(self):
        """The page. Its next `goto` starts it afresh at that link, with Python still loaded."""
        self.page.goto = self._start_again
        return self.page

    def take_back(self):
        self.page.evaluate(STOP)
        self.page.set_viewport_size(WINDOW)
        self.page.emulate_media(color_scheme="light")
        self.assert_no_faults()

    def assert_no_faults(self):
        faults, self._faults = self._faults, []
        assert not faults
