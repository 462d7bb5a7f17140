# frozen_string_literal: true

require "gobject-introspection"

# N-dimensional arrays, loaded from the library's typelib.
module GTensor
  loader = GObjectIntrospection::Loader.new(self)
  loader.version = "1.0"
  loader.load("GTensor")
end

require_relative "tensor-glib/tensor"
