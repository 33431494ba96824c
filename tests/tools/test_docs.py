"""Every link in the manual leads somewhere, and the README leads to every page."""
import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
README = ROOT / "README.md"
PAGES = sorted((ROOT / "docs").glob("*.md"))


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.M | re.S)


def anchors(page):
    """As GitHub makes them from the headings."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.M)}


def links(page):
    return re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`]*`", "", prose(page)))


def leads_somewhere(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


def broken_links(page):
    return [link for link in links(page) if not leads_somewhere(page, link)]


def test_a_missing_page_or_heading_is_noticed(tmp_path):
    (tmp_path / "b.md").write_text("## `slurmd -G`\n```sh\n# a comment\n```\n")
    (tmp_path / "a.md").write_text("# Top\n[ok](#top) [`ok`](b.md#slurmd--g) `[code](d.md)`\n"
                                   "[no](#end) [no](b.md#a-comment) [over\nlines](c.md)\n")
    assert broken_links(tmp_path / "a.md") == ["#end", "b.md#a-comment", "c.md"]


def test_every_link_leads_somewhere():
    assert [(page.name, link) for page in [README, *PAGES] for link in broken_links(page)] == []


def test_the_readme_leads_to_every_page():
    named = {link.partition("#")[0] for link in links(README)}
    assert PAGES and [page.name for page in PAGES if f"docs/{page.name}" not in named] == []


def test_the_pages_that_the_source_names_are_there():
    sources = [path for folder in ("src", "tests", "bench") for path in (ROOT / folder).rglob("*")
               if path.suffix in (".c", ".h", ".py")]
    named = {name for path in sources
             for name in re.findall(r"docs/[\w-]+\.md(?:#[\w-]+)?", path.read_text())}
    assert named and [name for name in named if not leads_somewhere(README, name)] == []
