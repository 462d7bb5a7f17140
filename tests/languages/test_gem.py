"""The gemspec makes a gem that works."""

from gi.repository import GTensor

from languages.programs import ROOT, run


def test_gem(tmp_path, monkeypatch):
    gem = tmp_path / "tensor-glib.gem"
    run(ROOT / "tensor-glib/bindings/ruby", "gem", "build", "tensor-glib.gemspec", "--output", gem)
    monkeypatch.delenv("RUBYLIB")
    monkeypatch.setenv("GEM_HOME", str(tmp_path / "gems"))
    run(tmp_path, "gem", "install", "--local", "--no-document", gem)
    program = """gem "tensor-glib"; require "tensor-glib"
        puts 2 * GTensor::Tensor[1, 2], Gem.loaded_specs["tensor-glib"].version"""
    version = f"{GTensor.MAJOR_VERSION}.{GTensor.MINOR_VERSION}.{GTensor.MICRO_VERSION}"
    assert run(tmp_path, "ruby", "-e", program) == f"[2, 4]\n{version}\n"
