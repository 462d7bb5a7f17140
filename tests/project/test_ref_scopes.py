"""Every public function that takes a GError and gives tensors hands them to a GTensorRefScope.

tests/c/test-nesting.c runs those that it can find arguments for. This reads them all.
"""

import re

from languages.programs import ROOT

SOURCES = [
    path
    for path in ROOT.glob("tensor-glib/*/**/*.c")
    # These use the library as a program does, with errors of their own.
    if not {"cli", "bindings", "ruby-call.c"} & {*path.relative_to(ROOT).parts}
]
CODE = re.sub(
    r'/\*.*?\*/|"(?:\\.|[^"\\\n])*"',
    "",
    "".join(path.read_text() for path in SOURCES),
    flags=re.S,
)
GIVERS = dict(
    re.findall(r"^GTensor \*+\n(gtensor_\w+) \([^{]*GError[^{]*\{(.*?)^}", CODE, re.M | re.S)
)
FAILURES = re.compile(r"NULL$|gt_fail_null |gt_no_items |gt_list_finish \(call, NULL")


def test_every_result_is_given():
    assert len(GIVERS) > 150
    assert [
        name
        for name, body in GIVERS.items()
        for result in re.findall(r"\breturn\s+([^;]*)", body)
        if not FAILURES.match(result) and not re.search("GT_GIVE|GT_INVOKE", result)
    ] == []


def test_the_library_gives_no_result_of_its_own_to_a_scope():
    headers = "".join(path.read_text() for path in ROOT.glob("tensor-glib/gtensor-*.h"))
    givers = set(re.findall(r"^GTensor \*+\s*(gtensor_\w+) \([^)]*GError", headers, re.M))
    calls = re.findall(r"(?<=[ (!])(gtensor_\w+) \((?=[^;{]*[ >]error\))", CODE)
    assert "gtensor_add" in givers
    assert givers & set(calls) == set()
