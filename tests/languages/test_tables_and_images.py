"""Each language sets the options for text, gets a table's names, and passes a pixbuf both ways."""

import numpy as np
import pytest
from PIL import Image

from languages.programs import run_program

PYTHON = """
import gi
import gtensor as gt
gi.require_version("GdkPixbuf", "2.0")
from gi.repository import GdkPixbuf, GTensor
options = dict(cell_type="f32", columns=["v", "400"], header_row="present", missing_values=["?"])
with gt.open_file("in.csv", **options) as file:
    gt.save("out.csv", file[""], column_names=file.column_names, delimiter="|")
    assert (file.titles, file.column_units) == (("Run 7",), ("kg", "nm"))
assert gt.open_file("in.csv", **options | {"columns": [2]}).column_names == ("v",)
with open("out.png", "wb") as file:
    gt.save(file, GTensor.Tensor.from_pixbuf(gt.load("in.png").to_pixbuf().flip(True)))
"""

RUBY = """
require "tensor-glib"
module Pixbufs; end
GObjectIntrospection::Loader.load("GdkPixbuf", Pixbufs)
options = {cell_type: :f32, columns: [:v, "400"], header_row: :present, missing_values: ["?"]}
GTensor.open("in.csv", **options) do
  GTensor.save("out.csv", _1.read, column_names: _1.column_names, delimiter: "|")
  raise unless _1.titles == ["Run 7"] && _1.column_units == %w[kg nm]
end
raise unless GTensor.open("in.csv", **options, columns: [2]).column_names == ["v"]
GTensor.save("out.png", GTensor::Tensor.from_pixbuf(GTensor.load("in.png").to_pixbuf.flip(true)))
"""

JS = """
import 'gi://GdkPixbuf?version=2.0';
import {Tensor, load, open, save} from './tensor-glib/tensor-glib.js';
const file = open('in.csv',
    {cellType: 'f32', columns: ['v', '400'], headerRow: 'present', missingValues: ['?']});
save('out.csv', file.read(), {columnNames: file.get_column_names(), delimiter: '|'});
const last = open('in.csv', {columns: [2], headerRow: 'present', missingValues: ['?']});
if (`${[file.get_titles(), file.get_column_units(), last.get_column_names()]}` !==
    'Run 7,kg,nm,v')
    throw new Error('wrong heading');
save('out.png', Tensor.from_pixbuf(load('in.png').to_pixbuf().flip(true)));
"""

VALA = """
using GTensor;
void run () throws GLib.Error {
    var options = new FileOptions ();
    options.set_cell_type (DataType.from_name ("f32"));
    options.set_columns_by_name ({"v", "400"});
    options.set_header_row (PRESENT);
    options.set_missing_values ({"?"});
    var file = Reader.open ("in.csv", options);
    options.set_column_names (file.get_column_names ());
    assert (file.get_titles ()[0] == "Run 7" && file.get_column_units ()[1] == "nm");
    options.set_delimiter ("|");
    file.read (null).save ("out.csv", options);
    Tensor.from_pixbuf (Tensor.load ("in.png").to_pixbuf ()).flip_axes ({1}).save ("out.png");
}
void main () {
    try {
        run ();
    } catch (GLib.Error failure) {
        error (failure.message);
    }
}
"""

PROGRAMS = {"python": PYTHON, "ruby": RUBY, "js": JS, "vala": VALA}


@pytest.mark.parametrize("language", PROGRAMS)
def test_tables_and_images(rng, language, tmp_path):
    (tmp_path / "in.csv").write_text("Run 7\nday;400;v\n;nm;kg\nMon;0,123456789012;?\nTue;2;3\n")
    pixels = rng.integers(0, 256, (3, 5, 3), np.uint8)
    Image.fromarray(pixels).save(tmp_path / "in.png")

    run_program(language, PROGRAMS[language], tmp_path)

    expected = f'v|"\'400"\nnan|{np.float32(0.123456789012)!s}\n3.0|2.0\n'
    assert (tmp_path / "out.csv").read_text() == expected
    with Image.open(tmp_path / "out.png") as image:
        np.testing.assert_array_equal(np.asarray(image), pixels[:, ::-1])


LONE_VALUES = {
    "python": """
import gtensor as gt
from gi.repository import GTensor
for i, markers in enumerate(["-999", -999, [-999.0, "?"]]):
    table = gt.load("in.csv", columns=1, missing_values=markers)
    gt.save(f"{i}.csv", table, column_names="ab", column_units="kg", titles="Run 7")
options = GTensor.FileOptions()
options.set_columns_by_name("ab")
assert options.get_columns_by_name() == ["ab"]
""",
    "ruby": """
require "tensor-glib"
["-999", -999, [-999.0, "?"]].each_with_index do |markers, i|
  table = GTensor.load("in.csv", columns: 1, missing_values: markers)
  GTensor.save("#{i}.csv", table, column_names: "ab", column_units: "kg", titles: "Run 7")
end
""",
    "js": """
import {load, save} from './tensor-glib/tensor-glib.js';
['-999', -999, [-999n, '?']].forEach((missingValues, i) => {
    const table = load('in.csv', {columns: 1, missingValues});
    save(`${i}.csv`, table, {columnNames: 'ab', columnUnits: 'kg', titles: 'Run 7'});
});
""",
}


@pytest.mark.parametrize("language", LONE_VALUES)
def test_a_lone_value_is_a_list_of_one(language, tmp_path):
    (tmp_path / "in.csv").write_text("t,v\n1,9\n2,-999.0\n")
    run_program(language, LONE_VALUES[language], tmp_path)
    for i in range(3):
        assert (tmp_path / f"{i}.csv").read_text() == "# Run 7\nab\nkg\n9.0\nnan\n"
