import base64
import math
import shutil
from html.parser import HTMLParser
from pathlib import Path
from xml.etree import ElementTree

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import templat
from templat._spectrum_charts import spectrum_chart


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts = [], []
        self.feed(Path(path).read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.texts.append(data)


def test_the_report_has_every_section_and_needs_no_other_file(command, waves):
    assert command("plot", waves, "--fields", 1, "--formats", "png")[0] == 0
    page = Page(waves / "report.html")
    assert {"Energies", "Expansion", "Constraints", "Spectra", "Gravitational waves", "Slices"} <= set(page.texts)
    assert all(attributes.get("href", "#").startswith("#") for _, attributes in page.tags)
    embedded = {base64.b64decode(attributes["src"].removeprefix("data:image/png;base64,"))
                for _, attributes in page.tags if "src" in attributes}
    assert embedded == {path.read_bytes() for path in (waves / "figures").iterdir()}
    assert (waves / "figures/spectra_today_gws.png").exists()
    assert (waves / "snapshot_scalar_singlet.xmf").exists()


def test_todays_waves_are_drawn_against_the_frequency_of_their_own_time(waves):
    run = templat.load(waves)
    lines = spectrum_chart({"run": run}, "today_gws").figure.axes[0].lines
    with h5py.File(waves / "run.h5") as file:
        assert_array_equal([line.get_xdata() for line in lines], file["spectra/today_gws/f"])
        assert_array_equal([line.get_ydata() for line in lines], file["spectra/today_gws/h2Omega_GW"])
    assert len({line.get_color() for line in lines}) == 3


def test_names_stay_text_in_an_overlay(command):
    names = [r"_a $\nonsense{$ 5%", "<b>&amp;"]
    for name in names:
        Path(name).mkdir()
        Path(name, "average_new.txt").write_text("#t $x^$\n0 1\n1 2\n")
    assert command("plot", *names, "--formats", "svg,pdf")[0] == 0
    page = Page("comparison/report.html")
    assert set(names) <= set(page.texts)
    assert "b" not in [tag for tag, _ in page.tags]
    assert "nonsense" in Path("comparison/figures/new.svg").read_text()
    assert Path("comparison/figures/new.pdf").read_bytes().startswith(b"%PDF")


def test_xdmf_places_the_sub_box_where_its_sites_are(simulate, waves):
    simulate("lphi4", "tMax=1", "snapshots=S", "outputfile=whole")
    whole = templat.load("whole").snapshots["S_1"].read()
    shutil.copytree(waves, "moved")
    (path,) = templat.write_xdmf("moved")
    assert ElementTree.parse(path).getroot()[0].tag == "Domain"  # As ParaView's Xdmf3 readers require.
    grids = ElementTree.parse(path).findall("Domain/Grid/Grid")
    assert [float(grid.find("Time").get("Value")) for grid in grids] == [0, 0.5, 1]

    dx = 2 * math.pi / (0.7 * 8)
    origin, spacing = (np.array(item.text.split(), float) / dx for item in grids[-1].find("Geometry"))
    assert_allclose([origin, spacing], [[0, 2, 1], [2, 3, 1]])
    assert grids[-1].find("Topology").get("Dimensions") == "4 2 5"
    name, dataset = grids[-1].find("Attribute[@Name='S_1']/DataItem").text.split(":")
    with h5py.File(path.parent / name) as file:
        assert_array_equal(file[dataset], whole[0:8:2, 2:8:3, 1:6])


def test_a_snapshot_file_in_mid_write_costs_only_its_own_figures(waves):
    shutil.copy(waves / "run.h5", ".")
    Path("total_energy_snapshot.h5").write_bytes(b"\x89HDF")
    with pytest.warns(UserWarning, match="total_energy_snapshot.h5 cannot be read"):
        assert "energies" in templat.load(".").series


@pytest.mark.parametrize("words, message", [
    (["nowhere/at/all"], "does not exist"), (["."], "has no results"), ([".", "--formats", "gif"], "pdf,png,svg")])
def test_bad_input_to_plot_is_explained(command, words, message):
    code, said = command("plot", *words)
    assert code == 2 and message in said
