"""Lists what the Python, Ruby and JavaScript layers add to the introspected names."""

import importlib
import inspect
import json
import pkgutil
import re
import types
import typing
from pathlib import Path

import gtensor
from interface.compiled import output_of, squeeze
from languages.programs import ROOT, build_folder

HERE = Path(__file__).parent
OUR_MODULES = ("gtensor", "_gtensor", "gi.overrides.GTensor")
# What Python itself puts in a class varies with its version.
CLASS_FURNITURE = re.compile(
    r"_(?!_)|__(annot\w+|abstractmethods|del|dict|doc|firstlineno|getnewargs|gsignals|gtype"
    r"|match_args|module|new|orig_bases|parameters|replace|slots|static_attributes|weakref)__"
)


def is_ours(value):
    return getattr(value, "__module__", "").startswith(OUR_MODULES)


def list_signature(name, function):
    """Each optional parameter has a line of its own, so that a new one is only an addition."""
    required, optional = [], []
    for place, each in enumerate(inspect.signature(function).parameters.values()):
        spelling = {
            each.POSITIONAL_ONLY: f"{place}",
            each.POSITIONAL_OR_KEYWORD: f"{place}:{each.name}",
            each.KEYWORD_ONLY: each.name,
            each.VAR_POSITIONAL: "*",
            each.VAR_KEYWORD: "**",
        }[each.kind]
        if each.default is not each.empty:
            # An option that may come by position too keeps its line as a keyword.
            spellings = (
                {spelling, each.name} if each.kind == each.POSITIONAL_OR_KEYWORD else [spelling]
            )
            optional += (f"{name} optional {one} = {each.default!r}" for one in spellings)
        else:
            required.append(f"{place}" if each.name == "self" else spelling)
    return [f"{name} ({', '.join(required)})", *optional]


def list_class(name, cls):
    bases = [base for base in cls.__mro__[1:] if base.__module__ == "builtins"]
    yield f"{name} class"
    yield from (
        f"{name} is {base.__name__}" for base in bases if not issubclass(RuntimeError, base)
    )
    members = {key: None for base in cls.__mro__ if is_ours(base) for key in vars(base)}
    # Python adds this to a class once it has pickled an instance.
    members.pop("__slotnames__", None)
    for key in members:
        member = inspect.getattr_static(cls, key)
        if CLASS_FURNITURE.match(key) or not hasattr(cls, key):
            continue
        if isinstance(member, property | types.GetSetDescriptorType):
            yield f"{name}.{key} property{' writable' * bool(getattr(member, 'fset', None))}"
        elif inspect.isroutine(getattr(cls, key)):
            yield from list_signature(f"{name}.{key}", getattr(cls, key))
        else:
            yield f"{name}.{key}"


def list_function(name, function):
    yield from list_signature(name, function)
    for form in [function, *typing.get_overloads(function)]:
        result = inspect.signature(form).return_annotation
        for place, field in enumerate(getattr(result, "_fields", ())):
            yield f"{name} gives {place}:{field}"


def list_python():
    inner = [each.name for each in pkgutil.iter_modules(gtensor.__path__) if each.name[0] != "_"]
    for module in [gtensor, *(importlib.import_module(f"gtensor.{name}") for name in inner)]:
        for key in getattr(module, "__all__", [key for key in vars(module) if key[0] != "_"]):
            name, value = f"{module.__name__}.{key}", getattr(module, key)
            if inspect.isclass(value):
                yield from list_class(name, value)
            else:
                yield from list_function(name, value) if inspect.isroutine(value) else [name]
    yield from (f"gtensor.{key}" for key in vars(gtensor) if re.match("__(array|version)", key))


def list_ruby():
    return output_of("ruby", HERE / "list-ruby.rb").splitlines()


def list_declarations(text):
    """Gives each statement of TypeScript declarations, after the names that enclose it."""
    text = re.sub(r"/\*.*?\*/|//[^\n]*", "", text, flags=re.DOTALL)
    scopes, statement, depth = [], "", 0
    for character in text:
        opening = character == "{" and re.match(
            r"\s*(?:declare )?(interface|namespace) ", statement
        )
        if opening:
            scopes.append(statement.partition(opening[1])[2].split()[0])
            if "extends" in statement:
                yield f"{'.'.join(scopes[:-1])}: {squeeze(statement)}"
            statement = ""
        elif character in ";}" and depth == 0:
            if statement.strip():
                yield f"{'.'.join(scopes) or 'module'}: {squeeze(statement)}"
            scopes, statement = scopes[:-1] if character == "}" else scopes, ""
        else:
            depth += (character == "{") - (character == "}")
            statement += character


def list_javascript():
    """tests/languages/test_declarations.py checks that the module has just what it declares."""
    folder = ROOT / "tensor-glib/bindings/js"
    yield from list_declarations((folder / "additions.d.ts").read_text())
    built = build_folder() / "tensor-glib/bindings"
    reductions = re.search(r"type Reduction = [^;]*", (built / "tensor-glib.d.ts").read_text())
    yield f"GTensor: {reductions[0]}"
    module = (built / "signatures.js").read_text()
    for functions in json.loads(module[module.index("{") : module.rindex("}") + 1]).values():
        for function in functions:
            for each in function["parameters"]:
                if (value := each.get("default")) is not None:
                    spelled = json.dumps(value).replace('"', "'")
                    yield f"{function['name']} default {each['name']} = {spelled}"
