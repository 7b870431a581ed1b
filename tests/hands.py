"""Two ways to work a page. The keyboard reaches everything by Tab and the arrows, and never by a script's focus."""

MOST_KEYS = 400


class Mouse:
    def __init__(self, page):
        self.page = page

    def wait(self):
        self.page.locator("body:not([aria-busy=true])").wait_for()

    def reach(self, selector):
        self.wait()
        self.page.locator(selector).first.click()

    def use(self, selector):
        self.reach(selector)

    def press(self, selector):
        self.use(selector)
        self.wait()

    def follow(self, selector):
        with self.page.expect_navigation():
            self.use(selector)
        self.page.wait_for_load_state()
        assert self.page.evaluate("document.documentElement.scrollWidth <= innerWidth"), "it scrolls sideways"

    def write(self, selector, text, leave=True):
        self.reach(selector)
        self.page.keyboard.press("Control+A")
        self.page.keyboard.insert_text(text)
        if leave:
            self.leave()
        self.wait()

    def leave(self):
        self.page.mouse.click(2, 400)

    def choose(self, selector, label):
        self.wait()
        self.page.select_option(selector, label=label)
        self.wait()

    def upload(self, selector, path):
        with self.page.expect_file_chooser() as chooser:
            self.use(selector)
        chooser.value.set_files(path)

    def download(self, selector):
        with self.page.expect_download() as found:
            self.use(selector)
        return found.value


class Keyboard(Mouse):
    def reach(self, selector):
        self.wait()
        target = self.page.locator(selector).first.element_handle()
        way = """(target) => {
            const at = document.activeElement;
            if (at === target) return "";
            if (at.parentElement === target.parentElement && at.parentElement.role === "toolbar") return "ArrowRight";
            const isAhead = at === document.body || at.compareDocumentPosition(target) & Node.DOCUMENT_POSITION_FOLLOWING;
            return isAhead ? "Tab" : "Shift+Tab";
        }"""
        for _ in range(MOST_KEYS):
            if not (key := target.evaluate(way)):
                return
            self.page.keyboard.press(key)
        raise AssertionError(f"no key leads to {selector}")

    def use(self, selector):
        self.reach(selector)
        self.page.keyboard.press("Enter")

    def leave(self):
        self.page.keyboard.press("Tab")

    def choose(self, selector, label):
        self.reach(selector)
        place = (
            "(list, label) => [...list.options].findIndex((each) => each.text === label) - list.selectedIndex"
        )
        steps = self.page.locator(selector).evaluate(place, label)
        for _ in range(abs(steps)):
            self.page.keyboard.press("ArrowDown" if steps > 0 else "ArrowUp")
        self.leave()
        self.wait()
