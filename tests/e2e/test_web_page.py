"""scenedump's web page, in a build with the viewer or without it. `make test-web` opens it in a browser."""

from pathlib import Path

from support import BUILD, ROOT, ProgramTest


class WebPage(ProgramTest):
    def test_the_page_names_its_download_or_the_error_names_the_remedy(self):
        has_viewer = (BUILD / "web/page.html").exists()
        done = self.call("scenedump", ROOT / "tests/golden/hills.spk", "--export", "site/a&b.html", status=0 if has_viewer else 2)
        if has_viewer:
            self.assertIn('content="a%26b.spkz"', Path("site/a&b.html").read_text())
            self.call("scenedump", "site/a&b.spkz", "--verify")
        else:
            self.assertRegex(done.stderr, r"no-web-viewer.*make deps web")
            self.assertFalse(Path("site").exists())
