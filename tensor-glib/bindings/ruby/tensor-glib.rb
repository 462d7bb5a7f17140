# frozen_string_literal: true

require "gio2"
require "gobject-introspection"

require_relative "tensor-glib/loader"

# N-dimensional arrays, loaded from the library's typelib.
module GTensor
  Loader.load("GTensor", "1.0")
end

require_relative "tensor-glib/enumeration"
require_relative "tensor-glib/expression"
require_relative "tensor-glib/files"
require_relative "tensor-glib/fused"
require_relative "tensor-glib/gradients"
require_relative "tensor-glib/operators"
require_relative "tensor-glib/program"
require_relative "tensor-glib/runtime"
require_relative "tensor-glib/scope"
require_relative "tensor-glib/singletons"
require_relative "tensor-glib/tensor"
# A variant's elements are little-endian, and these methods copy them as they are.
require_relative "tensor-glib/variant" if [1].pack("S") == [1].pack("v")
