"""The HTML of a report: one file, with no scripts and nothing to fetch."""

import base64
import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ._files import FORMAT_VERSION, printable, read_text
from ._tables import Table

FORMATS = ("pdf", "png", "svg")
_GENERATOR = '<meta name="generator" content="templat report,'
_ORDER = ["Convergence", "Inflation", "Linear theory", "Energies", "Expansion", "Constraints", "Fields",
          "Fluid", "Distributions", "Defects", "Objects", "Topology", "Spectra", "Gravitational waves", "Slices",
          "Movies", "Other series"]
_CSS = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1d232a; background: #fff; max-width: 60rem; margin: 0 auto;
       padding: 1rem 1.25rem 4rem; }
h1 { font-size: 1.7rem; margin: 1rem 0 .5rem; overflow-wrap: anywhere; }
h2 { font-size: 1.25rem; margin: 2.2rem 0 .6rem; padding-bottom: .2rem; border-bottom: 1px solid #d5dae0; }
nav { display: flex; flex-wrap: wrap; gap: .2rem 1.1rem; font-size: .92rem; }
a { color: #005f96; text-decoration: none; }
a:hover { text-decoration: underline; }
figure { margin: 1.2rem 0 2rem; break-inside: avoid; }
img { display: block; width: 100%; max-width: 54rem; margin: 0 auto .4rem; }
img.narrow { max-width: 30rem; }
figcaption, p { color: #48525c; font-size: .92rem; }
code { color: #66707a; font-size: .85em; }
.wide { overflow-x: auto; }
table { border-collapse: collapse; font-size: .88rem; font-variant-numeric: tabular-nums; }
th, td { text-align: left; padding: .22rem .7rem; vertical-align: top; }
th { border-bottom: 1px solid #8c959e; }
tbody tr:nth-child(even) { background: #f3f5f7; }
"""


@dataclass(frozen=True)
class Picture:
    section: str
    caption: str
    file_name: str
    image: bytes
    kind: str = "png"
    is_narrow: bool = False


def _escaped(text: str) -> str:
    return html.escape(printable(text))


def _table(table: Table) -> str:
    heads, *rows = table.cells()
    head = "".join(f"<th>{_escaped(cell)}</th>" for cell in heads)
    body = "".join("<tr>" + "".join(f"<td>{_escaped(cell)}</td>" for cell in row) + "</tr>\n" for row in rows)
    return ("".join(f"<p>{_escaped(line)}</p>" for line in table.note.splitlines())
            + f'<div class="wide"><table><thead><tr>{head}</tr></thead><tbody>\n{body}</tbody></table></div>')


def _figure(picture: Picture) -> str:
    caption = _escaped(picture.caption)
    size = ' class="narrow"' * picture.is_narrow
    return (f'<figure><img{size} alt="{caption}" '
            f'src="data:image/{picture.kind};base64,{base64.b64encode(picture.image).decode()}">\n'
            f"<figcaption>{caption} <code>{_escaped(picture.file_name)}</code></figcaption></figure>")


def page(title: str, opening: Sequence[Table], pictures: Sequence[Picture], closing: Sequence[Table]) -> str:
    figures = [(section, "\n".join(_figure(picture) for picture in pictures if picture.section == section))
               for section in sorted({picture.section for picture in pictures}, key=_ORDER.index)]
    sections = [*((table.title, _table(table)) for table in opening), *figures,
                *((table.title, _table(table)) for table in closing if table.rows)]
    links = "".join(f'<a href="#s{i}">{_escaped(name)}</a>' for i, (name, _) in enumerate(sections))
    body = "\n".join(f'<h2 id="s{i}">{_escaped(name)}</h2>\n{content}' for i, (name, content) in enumerate(sections))
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
{_GENERATOR} format version {FORMAT_VERSION}">
<title>{_escaped(title)}</title><style>{_CSS}</style></head>
<body><h1>{_escaped(title)}</h1><nav>{links}</nav>
{body}
</body></html>
"""


def discard_report(prefix: str, but_for: Sequence[Picture] = ()) -> None:
    """Removes our report at this prefix and the figures that it lists, so that none outlasts its results."""
    path = Path(prefix + "report.html")
    if not path.is_file() or _GENERATOR not in (text := read_text(path)):
        return
    kept = {Path(picture.file_name).stem for picture in but_for}
    for name in set(re.findall(r"/([\w-]+)\.\w+</code></figcaption>", text)) - kept:
        for kind in (*FORMATS, "gif"):
            Path(prefix + "figures", f"{name}.{kind}").unlink(missing_ok=True)
    if not but_for:
        path.unlink()
