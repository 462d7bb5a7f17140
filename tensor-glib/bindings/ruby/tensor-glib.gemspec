# frozen_string_literal: true

Gem::Specification.new do |spec|
  spec.name = "tensor-glib"
  spec.version = "1.1.0"
  spec.summary = "N-dimensional arrays, computed by the tensor-glib C library"
  spec.authors = ["The tensor-glib project"]
  spec.license = "LGPL-2.1-or-later"
  spec.files = Dir.glob("**/*.rb", base: __dir__)
  spec.require_paths = ["."]
  spec.required_ruby_version = ">= 3.1"
  spec.requirements << "the tensor-glib library and its typelib, GTensor-1.0"
  spec.add_dependency "fiddle", ">= 1.1"
  spec.add_dependency "gio2", ">= 3.4"
  spec.add_dependency "gobject-introspection", ">= 3.4"
end
