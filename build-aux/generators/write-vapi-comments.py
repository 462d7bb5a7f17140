#!/usr/bin/env python3
"""Adds the documentation to the VAPI, which vapigen writes with no comments.

Usage: write-vapi-comments.py OUTPUT VAPI GIR CUSTOM_VALA

The text comes from the GIR, with gtk-doc's markup and C's names put into Vala's words. What
CUSTOM_VALA declares keeps the comment that it has there.
"""

import re
import sys
import textwrap
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from xml.etree.ElementTree import Element

from gir import Node, children, read_namespace

C_NAME = "{http://www.gtk.org/introspection/c/1.0}identifier"
ATTRIBUTE = re.compile(r"\[\w+ \([^\]]*\)\] ?")
TYPE = re.compile(r"\tpublic (?:\w+ )*(?:class|enum|errordomain|struct) (\w+)")
MEMBER = re.compile(r"\t\t?public .*?(\w+)(?:<\w+>)?(?: \(| \{|;)|\t\t([A-Z][A-Z\d_]*)[,;]?$")
CUSTOM_COMMENT = re.compile(
    r"^( +)/\*\*(.*?)\*/.*?public .*?(\w+)(?:<\w+>)?(?: \(| \{|;)", re.M | re.S
)
MARKUP = re.compile(r"`[^`]*`|\bg\w*_\w+\(\)|(?<!\w)(?:[%@]\w+|#G\w+(?:::?[\w-]+)?)")
GLIB_NAMES = {
    "NULL": "null",
    "TRUE": "true",
    "FALSE": "false",
    "G_MAXINT64": "int64.MAX",
    "G_MININT64": "int64.MIN",
    "GTENSOR_ERROR": "GTensor.Error",
    "g_file_replace": "File.replace",
    "g_iconv_open": "IConv.open",
}


@dataclass
class Symbol:
    """A declaration in the VAPI, whose attributes begin at `first_line`."""

    first_line: int
    name: str
    c_name: str
    text: str


def list_symbols(lines: list[str]) -> Iterator[Symbol]:
    owner, first_line = "", 0
    for number, line in enumerate(lines):
        if line.lstrip().startswith("["):
            continue
        text = ATTRIBUTE.sub("", line)
        c_name = re.search(r'\bcname = "(\w+)"', "".join(lines[first_line:number]))
        if opening := TYPE.match(text):
            owner = opening[1]
            yield Symbol(first_line, owner, "", text)
        elif member := MEMBER.match(text):
            name = f"{owner}." * text.startswith("\t\t") + (member[1] or member[2])
            yield Symbol(first_line, name, c_name[1] if c_name else "", text)
        first_line = number + 1


def list_elements(owner: Element, prefix: str = "") -> Iterator[tuple[str, Element]]:
    """Gives what the GIR describes, under the name that it has in Vala unless it is renamed."""
    for each in children(owner, "class", "record", "enumeration"):
        yield each.attrib["name"], each
        yield from list_elements(each, f"{each.attrib['name']}.")
    for each in children(owner, "member"):
        yield prefix + each.attrib["name"].upper(), each
    kinds = ("callback", "constant", "constructor", "function", "method", "property", "signal")
    for each in children(owner, *kinds):
        yield prefix + each.attrib["name"].replace("-", "_"), each


class Commenter:
    def __init__(self, namespace: Element, symbols: list[Symbol]) -> None:
        self.elements = dict(list_elements(namespace))
        named = {each.get(C_NAME, ""): name for name, each in self.elements.items()}
        self.by_c_name = {c_name: self.elements[name] for c_name, name in named.items() if c_name}
        self.vala_names = named | {each.c_name: each.name for each in symbols} | GLIB_NAMES

    def spell_function(self, c_name: str) -> str:
        if c_name.endswith("_finish"):
            return self.spell_function(c_name.removesuffix("finish") + "async") + ".end"
        return re.sub(r"^(\w+)\.\1$", r"new \1", self.vala_names.get(c_name, c_name))

    def spell(self, markup: re.Match[str]) -> str:
        word = markup[0]
        if word == "@self":
            return "`this`"
        match word[0]:
            case "`":
                return word
            case "@":
                return f"`{word[1:]}`"
            case "%":
                guess = word[1:].replace("G_IO_ERROR_", "IOError.")
                return f"`{self.vala_names.get(word[1:], guess)}`"
            case "#":
                name = re.sub(r"^#G(Tensor(?=[A-Z]))?", "", word)
                return f"`{re.sub(':+', '.', name).replace('-', '_')}`"
            case _:
                return f"`{self.spell_function(word[:-2])} ()`"

    def translate(self, text: str, start: str = "") -> list[str]:
        """Gives the lines of one paragraph. Code, lists and tables keep their own."""
        if text.startswith("|["):
            return re.sub(r"^\|\[.*", "{{{", text).replace("]|", "}}}").splitlines()
        text = MARKUP.sub(self.spell, text)
        if not start and re.search(r"^( {4}|- |\|)", text, re.MULTILINE):
            return text.splitlines()
        # Quoted code stays on one line.
        text = re.sub(r"`[^`]*`", lambda code: code[0].replace(" ", "\0"), " ".join(text.split()))
        lines = textwrap.wrap(
            start + text,
            92,
            subsequent_indent="  " * bool(start),
            break_on_hyphens=False,
            break_long_words=False,
        )
        return [line.replace("\0", " ") for line in lines]

    def list_tags(self, symbol: Symbol, element: Element) -> Iterator[str]:
        """Vala hides lengths, callbacks and errors. An async method gives what its finish does."""
        for each in map(Node, element.findall("parameters/parameter")):
            if each.doc and re.search(rf"[ @]{each.name}(?:[,)]| =)", symbol.text):
                yield from self.translate(each.doc, f"@param {each.name} ")
        last = self.by_c_name.get(symbol.c_name.removesuffix("async") + "finish", element)
        result = last.findtext("return-value/doc", "")
        result = re.sub(r",\s+or\s+%\w+\s+on\s+error", "", result)
        if result and element.tag != "constructor":
            yield from self.translate(result, "@return ")

    def write(self, symbol: Symbol) -> list[str]:
        element = self.by_c_name.get(symbol.c_name, self.elements.get(symbol.name))
        if element is None:
            return []
        paragraphs = re.findall(r"\|\[.*?\]\||[^\n].*?(?=\n\n|\Z)", Node(element).doc, re.DOTALL)
        blocks = [*map(self.translate, paragraphs), list(self.list_tags(symbol, element))]
        return [line for block in blocks if block for line in ["", *block]][1:]


def read_custom_comments(text: str) -> dict[str, list[str]]:
    """The file adds to the namespace and, one level deeper, to Tensor."""
    return {
        "Tensor." * (len(indent) > 4) + name: re.sub(r"(?m)^ *\* ?", "", body).strip().splitlines()
        for indent, body, name in CUSTOM_COMMENT.findall(text)
    }


def main(output: str, vapi: str, gir: str, custom: str) -> None:
    lines = Path(vapi).read_text(encoding="utf-8").splitlines()
    lines[0] = lines[0].replace(Path(vapi).name, Path(output).name)
    symbols = list(list_symbols(lines))
    commenter = Commenter(read_namespace(gir), symbols)
    own = read_custom_comments(Path(custom).read_text(encoding="utf-8"))
    for symbol in reversed(symbols):
        if text := own.get(symbol.name) or commenter.write(symbol):
            indent = "\t" * symbol.text.count("\t")
            comment = ["/**", *(f" * {line}".rstrip() for line in text), " */"]
            lines[symbol.first_line : symbol.first_line] = [indent + line for line in comment]
    Path(output).write_text("\n".join(lines) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
