"""Lists what compiled programs and the introspection data show of the library."""

import re
import subprocess
from xml.etree import ElementTree

from languages.programs import ROOT, build_folder

# These change with each release.
VERSIONS = ("MAJOR_VERSION", "MINOR_VERSION", "MICRO_VERSION")


def squeeze(text):
    return " ".join(text.split())


def output_of(*command):
    return subprocess.check_output(command, text=True)


def list_header(text):
    """Gives each macro, prototype, type and member of an enumeration."""
    text = re.sub(r"/\*.*?\*/", "", text.replace("\\\n", ""), flags=re.DOTALL)
    for macro in re.findall(r"^#define (.*)", text, re.MULTILINE):
        name = macro.split()[0]
        yield f"macro {name if name.endswith((*VERSIONS, '_API')) else squeeze(macro)}"
    text = re.sub(r"^#.*|G_BEGIN_DECLS|G_END_DECLS|GTENSOR_API|G_GNUC_\w+", "", text, flags=re.M)
    text = re.sub(r"(G_(?:DECLARE|DEFINE)_\w+ ?\([^)]*\))", r"\1;", text)

    for statement in re.findall(r"(?:[^;{]|\{[^}]*\})+", text):
        statement = squeeze(statement).replace("( ", "(").replace("* ", "*")
        if enumeration := re.fullmatch(r"typedef enum \{(.*)\} (\w+)", statement):
            value = -1
            for member in filter(str.strip, enumeration[1].split(",")):
                name, _, given = member.partition("=")
                value = int(given, 0) if given else value + 1
                yield f"enum {enumeration[2]} {name.strip()} = {value}"
        elif prototype := re.fullmatch(r"(?!typedef)(.+?)\b(gtensor_\w+) ?\((.*)\)", statement):
            types = re.sub(r"(?<=[ *])\w+(?=,|$)", "", prototype[3]).replace(" ,", ",").strip()
            yield f"function {prototype[2]} ({types}) -> {prototype[1].strip()}"
        elif statement:
            yield f"type {statement}"


def library():
    return build_folder() / "tensor-glib/libtensor-glib.so"


def list_c():
    for folder in (ROOT, build_folder()):
        for header in folder.glob("tensor-glib/gtensor-*.h"):
            yield from list_header(header.read_text())
    yield "soname " + re.search(r"SONAME +(\S+)", output_of("objdump", "-p", library()))[1]


def read_namespace():
    root = ElementTree.parse(build_folder() / "tensor-glib/GTensor-1.0.gir").getroot()
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
    return root.find("namespace")


def describe_value(value):
    array = value.find("array")
    name = (value if array is None else array).find("type").get("name")
    words = [
        value.get("direction"),
        name if array is None else f"{name}[]",
        "nullable" if value.get("nullable") and name != "gpointer" else None,
        "optional" if value.get("optional") else None,
        value.get("scope"),
        {"full": "owned", "container": "container"}.get(value.get("transfer-ownership")),
    ]
    return " ".join(filter(None, words))


def parameters_of(function):
    """Those that a binding shows, which the lengths of arrays are not."""
    lengths = {int(array.get("length", -1)) for array in function.iter("array")}
    everything = function.findall("parameters/parameter")
    return [parameter for i, parameter in enumerate(everything) if i not in lengths]


def describe_callable(function):
    parameters = [f"{each.get('name')}: {describe_value(each)}" for each in parameters_of(function)]
    result = describe_value(function.find("return-value"))
    return f"({', '.join(parameters)}) -> {result}{' throws' * bool(function.get('throws'))}"


def list_members(owner, prefix):
    for each in owner:
        name = f"{prefix}{each.get('name')}"
        if each.get("introspectable") == "0" or each.get("private") == "1":
            continue
        if each.tag in ("callback", "constructor", "function", "method", "signal"):
            yield f"{name} {each.tag} {describe_callable(each)}"
        elif each.tag == "property":
            access = " writable" if each.get("writable") else ""
            yield f"{name} property {describe_value(each)}{access}"
        elif each.tag in ("constant", "member"):
            yield f"{name} {each.tag}" + ("" if name in VERSIONS else f" = {each.get('value')}")
        elif each.tag in ("class", "enumeration", "record") and not name.endswith("Class"):
            details = [each.get("parent"), each.get("abstract") and "abstract"]
            yield " ".join(filter(None, [name, each.tag, *details]))
            yield from list_members(each, f"{name}.")


def list_introspection():
    """The scanner gives no warning when a function lands on the wrong class, but it shows here."""
    return list_members(read_namespace(), "")


def list_vala():
    """Gives the default arguments, and whatever isn't in the GIR under the same name."""
    introspected = {line.split()[0].replace("-", "_") for line in list_introspection()}
    text = (build_folder() / "tensor-glib/bindings/tensor-glib.vapi").read_text()
    owner = ""
    text = re.sub(r"\((unowned [\w.]+)\)", r"\1", text)
    text = re.sub(r"(?<=\w)<T>", "", text)
    yield from (f"{name}: DataType" for name in re.findall(r"weak GTensor.DataType (\w+);", text))
    for line in re.sub(r"\[\w+ \([^\]]*\)\] ?", "", text).splitlines():
        if opening := re.match(r"\tpublic (?:\w+ )*(?:class|enum|errordomain) (\w+)", line):
            owner = f"{opening[1]}."
        elif member := re.match(r"(\t\t?)public .*?(\w+) (?:\((.*?)\)[^()]*?;|\(.*\{|\{.*)$", line):
            name = (owner if len(member[1]) == 2 else "") + member[2]
            if name not in introspected and f"{member[2]}." != owner:
                yield f"{name}: {squeeze(line).removeprefix('public ').split(' {')[0].rstrip(';')}"
            else:
                for parameter, value in re.findall(r"(\w+) = ([^,]+)", member[3] or ""):
                    yield f"{name} default {parameter} = {value}"


def list_commands():
    """Gives the program's commands and flags, the build's options and the environment variables."""
    program = build_folder() / "tensor-glib/cli/gtensor"
    overview = output_of(program, "--help")
    yield from (f"gtensor {flag}" for flag in re.findall(r"^  (--\w+)", overview, re.MULTILINE))
    for command in re.findall(r"^  (\w+)  ", overview, re.MULTILINE):
        text = output_of("env", "LC_ALL=C", program, command, "--help")
        yield squeeze(re.sub(r"\[OPTION.*?\]", "", text.splitlines()[1]))
        for short, flag, value in re.findall(r"^  (-\w, )?(--[\w-]+)(=?)", text, re.MULTILINE):
            for each in filter(None, (short[:2], flag)):
                yield f"gtensor {command} {each}{' VALUE' * bool(value)}"

    options = (ROOT / "meson_options.txt").read_text()
    for name, kind in re.findall(r"option\('(\w+)',\s*type: '(\w+)'", options):
        yield f"option {name} {kind}"
    for source in ROOT.glob("tensor-glib/**/*.c"):
        for name in re.findall(r'getenv \("(GTENSOR_\w+)"', source.read_text()):
            yield f"variable {name}"
