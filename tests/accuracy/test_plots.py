import math
from xml.etree import ElementTree

from scoreform.formats.plots import Axis, Point, Series, plot


def drawn(series, tag):
    svg = ElementTree.fromstring(plot("A plot", Axis("x"), Axis("y"), [series]))
    return svg.findall(f"{{*}}{tag}")


def test_an_axis_ends_on_round_numbers():
    axis = Axis.around("Risk", [0.02, 0.37, math.nan], percent=True)
    assert [text for _, text in axis.ticks()] == ["0%", "10%", "20%", "30%", "40%"]


def test_an_axis_around_one_value_still_has_a_length():
    axis = Axis.around("Total", [3])
    assert axis.low <= 3 < axis.high


def test_a_label_stays_text():
    label = "</svg><script>"
    assert label in [text.text for text in drawn(Series(label, [Point(0, 0)]), "text")]


def test_a_line_ends_where_it_leaves_the_plot():
    line = drawn(Series("", [Point(0, 1), Point(1, -1)]), "path")[-1]
    assert line.get("d") == "M58 10L230 270"  # From the top left to the middle of the x axis.


def test_a_dot_that_has_no_place_is_left_out():
    points = [Point(0.5, 0.5), Point(0.6, math.nan), Point(0.7, -3)]
    assert len(drawn(Series("", points, dots=True), "circle")) == 1
