"""XDMF files, which tell ParaView and VisIt what the snapshot files hold."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ._errors import InputError
from ._files import FORMAT_VERSION, PathLike, write_text
from ._load import load
from ._run import Run
from ._snapshots import Snapshot


def _in_three_axes(values: Sequence[float], filler: float) -> str:
    return " ".join(map(repr, [filler] * (3 - len(values)) + list(values)))


def _add_grid(collection: Element, t: float, fields: dict[str, Snapshot],
              indices: dict[str, dict[float, int]]) -> None:
    first = next(field._grids[indices[name][t]] for name, field in fields.items())
    shape = _in_three_axes(first.shape, 1)
    grid = SubElement(collection, "Grid", Name="lattice", GridType="Uniform")
    SubElement(grid, "Time", Value=repr(t))
    SubElement(grid, "Topology", TopologyType="3DCoRectMesh", Dimensions=shape)
    geometry = SubElement(grid, "Geometry", GeometryType="ORIGIN_DXDYDZ")
    for values in (_in_three_axes(first.origin, 0), _in_three_axes(first.spacing, first.spacing[0])):
        SubElement(geometry, "DataItem", Format="XML", NumberType="Float", Precision="8", Dimensions="3").text = values
    for name, field in fields.items():
        attribute = SubElement(grid, "Attribute", Name=name, AttributeType="Scalar", Center="Node")
        item = SubElement(attribute, "DataItem", Format="HDF", NumberType="Float", Precision=str(field._real_bytes),
                          Dimensions=shape)
        item.text = f"{field.path.name}:{field._datasets[indices[name][t]]}"


def _describe(fields: dict[str, Snapshot]) -> str:
    root = Element("Xdmf", Version="2.0")
    domain = SubElement(root, "Domain")
    collection = SubElement(domain, "Grid", Name="snapshots", GridType="Collection", CollectionType="Temporal")
    # ParaView's Xdmf3 readers crash unless the domain is the root's first child.
    SubElement(domain, "Information", Name="format_version", Value=str(FORMAT_VERSION))
    indices = {name: {t: index for index, t in enumerate(field.t.tolist())} for name, field in fields.items()}
    # A running job may have written the latest time for only some of the fields.
    for t in sorted(set.intersection(*(set(each) for each in indices.values()))):
        _add_grid(collection, t, fields, indices)
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def write_xdmf(run: Run | PathLike) -> list[Path]:
    """Writes an XDMF file beside each snapshot file of a run, and returns their paths.

    `run` is a `Run` or its path. ParaView opens these files, which end in .xmf. `plot` writes them too.
    """
    snapshots = (run if isinstance(run, Run) else load(run)).snapshots
    written = []
    for path in dict.fromkeys(field.path for field in snapshots.values()):
        if ":" in path.name or not path.name.isprintable():
            raise InputError(f"{path}: XDMF cannot name a file with a colon or a control character. Rename the files.")
        written.append(path.with_suffix(".xmf"))
        write_text(written[-1], _describe({name: field for name, field in snapshots.items() if field.path == path}))
    return written
