"""The VAPI carries the documentation, in Vala's words."""

import re

import pytest


@pytest.fixture(scope="module")
def vapi(build_dir):
    text = (build_dir / "tensor-glib/bindings/tensor-glib.vapi").read_text()
    return re.sub(r"(?m)^\t*\[.*\n", "", text)


def comment_on(vapi, declaration):
    before = vapi[: vapi.index(declaration)]
    return " ".join(re.sub(r"(?m)^\s*\* ?", "", before[before.rindex("/**") :]).split())


def test_every_declaration_has_a_comment(vapi):
    found = re.findall(r"(?m)^(.*)\n(?=\t+(public .*|[A-Z][A-Z\d_]*[,;]?$))", vapi)
    assert len(found) > 600
    assert [line for before, line in found if not before.endswith("*/")] == []


def test_no_markup_or_c_name_is_left(vapi):
    text = "\n".join(re.findall(r"(?m)^\t+ \* (?:@param |@return )?(.*)", vapi))
    text = re.sub(r"`GTENSOR_\w+`\s+environment", "", text)
    assert re.findall(r"(?<![\w`])[%#@][A-Za-z]\w*|\|\[|\bg(?:tensor)?_\w+|GTENSOR_\w+", text) == []


def test_a_comment_describes_what_vala_shows(vapi):
    comment = comment_on(vapi, "GTensor.Tensor pad (")
    assert re.findall(r"@param (\w+)", comment) == ["widths", "mode", "value"]
    assert "`PadMode.CONSTANT`, or `null`" in comment
    assert "@return" in comment and "on error" not in comment
    assert "`Expression.evaluate ()`" in comment_on(vapi, "async GTensor.Tensor evaluate_async (")
    assert "single-precision" in comment_on(vapi, "GTensor.DataType F32;")
