"""report.html, as Chromium reads it."""

import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pytest
from conftest import BUGGY, CORPUS, SUM, dimfuzz, summary

MARKUP = '</pre><img src=x onerror="document.title=1"><script>document.title=1</script> &amp;'


class Page(HTMLParser):
    def __init__(self, file):
        super().__init__()
        self.elements, self.text = [], ""
        flags = ["--headless", "--no-sandbox", "--disable-background-networking", "--user-data-dir=profile"]
        command = ["chromium", *flags, "--dump-dom", Path(file).absolute().as_uri()]
        self.feed(subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data

    def values(self, tag, attribute):
        return [attributes.get(attribute) for name, attributes in self.elements if name == tag]


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium, which .ci/run installs")
def test_the_report_shows_all_kinds_of_finding_and_keeps_text_as_text():
    Path("known").mkdir()
    shutil.copy(CORPUS / "known/returnn/normalize-wrong-value-ragged.case", "known")
    notes = f"# title: {MARKUP}\n# reason: {MARKUP}\n# link: javascript:document.title=1\n"
    Path("known/<b>.case").write_text(notes + SUM.format(3).replace("dim(2)", f"dim(2, name='{MARKUP}')"))
    flags = ["--ops", "masked_scatter,matmul", "--cases", 300, "--seed", 1, "--known", "known"]
    dimfuzz("fuzz", "--target", BUGGY, *flags, "--out", "out", status=1)
    page = Page("out/report.html")

    assert page.values("section", "id") == ["new", "fixed", "known", "time", "map"]
    assert next(each for each in page.values("span", "class") if each) == "kind wrong-value"
    assert {"wrong", "right", "padding"} <= set(page.values("td", "class"))
    assert f"dimfuzz replay --target {BUGGY} findings/" in page.text
    assert page.text.count(MARKUP) == 3
    assert not {"script", "img", "link"} & {tag for tag, _ in page.elements}
    anchors = {f"#{attributes.get('id')}" for _, attributes in page.elements}
    assert set(filter(None, page.values("a", "href"))) <= anchors

    groups = {finding["group"] for finding in summary("out")["findings"]}
    assert page.values("tr", "data-section").count("new") == len(groups)
    assert {"section-new", "section-known", "severity-major", "kind-wrong-value"} <= set(
        page.values("input", "id")
    )
