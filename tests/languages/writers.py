"""Writes calls.py's calls as a program that prints each one's results as a line of JSON.

A result is its type's name, its shape, and its elements, or their magnitudes if they are complex.
"""

import json
from xml.etree import ElementTree

import numpy as np

from languages.calls import Call, Enum, Generator, Scalar, Subscript, Type
from languages.programs import build_folder

TYPE_NAMES = {"bool": "bool", "int64": "i64", "float64": "f64", "complex128": "c128"}


def read_functions():
    """Gives the GIR's element for each function of Tensor and Generator."""
    gir = ElementTree.parse(build_folder() / "tensor-glib/GTensor-1.0.gir")
    return {
        each.get("name"): each
        for owner in ("Tensor", "Generator")
        for each in gir.iterfind(f".//{{*}}class[@name='{owner}']/*")
        if each.tag.endswith(("}method", "}function")) and each.get("introspectable") != "0"
    }


FUNCTIONS = read_functions()


def n_outputs(name):
    return len(FUNCTIONS[name].findall(".//{*}parameter[@direction='out']/{*}type[@name='Tensor']"))


def returns(name, path):
    return FUNCTIONS[name].find(f"{{*}}return-value/{path}") is not None


def writes(name):
    return returns(name, "{*}type[@name='gboolean']")


class Writer:
    null, brackets = "null", "[]"

    def value(self, value):
        match value:
            case np.ndarray():
                return self.tensor(value)
            case list():
                return ", ".join(map(self.value, value)).join(self.brackets)
            case None:
                return self.null
            case Call():
                return self.invoke(value.name, [self.value(each) for each in value.arguments])
            case Enum(type, member):
                return self.enum(type, member)
            case Type(name):
                return self.type(name)
            case Scalar(number):
                return self.scalar(number)
            case Generator(seed):
                return self.generator(seed)
            case Subscript():
                return self.subscript([self.entry(each) for each in value.entries])
        return json.dumps(value)

    def tensor(self, array):
        elements, shape = self.value(array.astype(float).ravel().tolist()), list(array.shape)
        data_type = self.type(TYPE_NAMES[array.dtype.name])
        return f"Tensor.from_doubles({elements}, {self.value(shape)}).astype({data_type})"

    def invoke(self, name, arguments):
        if FUNCTIONS[name].tag.endswith("}function"):
            arguments = ["Tensor", *arguments]
        return f"{arguments[0]}.{name}({', '.join(arguments[1:])})"

    def type(self, name):
        return json.dumps(name)

    def scalar(self, number):
        return str(number)

    def generator(self, seed):
        return f"Generator.new({seed})"

    def subscript(self, entries):
        return f"[{', '.join(entries)}]"

    def program(self, calls):
        return self.prologue + "".join(map(self.statement, calls))


class Ruby(Writer):
    null = "nil"
    prologue = """require "json"
require "tensor-glib"
include GTensor
def show(results)
  puts JSON.generate((results.is_a?(Array) ? results : [results]).map { |each|
    type = each.value_data_type
    [type.name, each.shape, (type.complex? ? each.abs : each).to_doubles]
  })
end
"""

    def enum(self, type, member):
        return f":{member}"

    def entry(self, entry):
        if isinstance(entry, slice):
            return f"({entry.start}...{entry.stop}) % {entry.step}"
        if entry is None or entry is ...:
            return ":ellipsis" if entry else ":new_axis"
        return self.value(entry)

    def statement(self, call):
        first, *others = map(self.value, call.arguments)
        if writes(call.name):
            return f"show({first}.tap {{ {self.invoke(call.name, ['_1', *others])} }})\n"
        return f"show({self.value(call)})\n"


class JavaScript(Writer):
    prologue = """import GTensor, {Generator, Tensor} from './tensor-glib/tensor-glib.js';
/** @param {Tensor[]} results */
function show(results) {
    print(JSON.stringify(results.map(each => {
        const type = each.value_data_type;
        return [type.name, each.shape, (type.is_complex() ? each.abs() : each).to_doubles()];
    })));
}
let target;
"""

    def enum(self, type, member):
        return f"GTensor.{type}.{member.upper()}"

    def entry(self, entry):
        if isinstance(entry, slice):
            return f"{{start: {entry.start}, stop: {entry.stop}, step: {entry.step}}}"
        if entry is None or entry is ...:
            return "'ellipsis'" if entry else "'new_axis'"
        return self.value(entry)

    def statement(self, call):
        first, *others = map(self.value, call.arguments)
        if writes(call.name):
            write = self.invoke(call.name, ["target", *others])
            return f"target = {first}; {write}; show([target]);\n"
        if n_outputs(call.name) or returns(call.name, "{*}array"):
            return f"show({self.value(call)});\n"
        return f"show([{self.value(call)}]);\n"


class Vala(Writer):
    brackets = "{}"
    prologue = r"""using GTensor;
void show (Tensor[] results) throws GLib.Error {
    string[] texts = {};
    foreach (var each in results) {
        string[] shape = {}, elements = {};
        foreach (var length in each.shape) shape += length.to_string ();
        var real = each.value_data_type.is_complex () ? each.abs () : each;
        foreach (var element in real.flatten ()) elements += element.to_double ().to_string ();
        texts += "[\"%s\", [%s], [%s]]".printf (
            each.value_data_type.name, string.joinv (",", shape), string.joinv (",", elements));
    }
    print ("[%s]\n", string.joinv (",", texts));
}
public delegate void Filler (Subscript subscript) throws GLib.Error;
public Subscript make (Filler fill) throws GLib.Error {
    var subscript = new Subscript ();
    fill (subscript);
    return subscript;
}
"""

    def enum(self, type, member):
        return f"{type}.{member.upper()}"

    def type(self, name):
        return f'DataType.from_name("{name}")'

    def scalar(self, number):
        return f"Scalar.from_double({number})"

    def generator(self, seed):
        return f"new Generator({seed})"

    def entry(self, entry):
        match entry:
            case slice():
                return f"s.add_slice({entry.start}, {entry.stop}, {entry.step});"
            case int():
                return f"s.add_index({entry});"
            case np.ndarray():
                return f"s.add_tensor({self.value(entry)});"
        return "s.add_ellipsis();" if entry else "s.add_new_axis();"

    def subscript(self, entries):
        return f"make((s) => {{ {' '.join(entries)} }})"

    def statement(self, call):
        first, *others = map(self.value, call.arguments)
        if writes(call.name):
            return f"var t = {first}; {self.invoke(call.name, ['t', *others])}; show({{t}});"
        if returns(call.name, "{*}array"):
            return f"show({self.value(call)});"
        names = [f"r{i}" for i in range(1 + n_outputs(call.name))]
        result = self.invoke(call.name, [first, *others, *(f"out {name}" for name in names[1:])])
        return f"Tensor {', '.join(names)}; r0 = {result}; show({{{', '.join(names)}}});"

    def program(self, calls):
        body = "".join(f"{{ {self.statement(call)} }}\n" for call in calls)
        handler = "catch (GLib.Error e) { error (e.message); }"
        return f"{self.prologue}void main () {{ try {{\n{body}}} {handler} }}\n"


WRITERS = {"ruby": Ruby(), "js": JavaScript(), "vala": Vala()}
