# frozen_string_literal: true

require "gio2"
require "gobject-introspection"

# N-dimensional arrays, loaded from the library's typelib. Ruby-GNOME makes a method of each C
# function, and Wrapping puts a Function in front of it. For x.softmax(axis: :class), its Signature
# matches the keyword to C's parameter, a Parameter turns the axis's name into its number, and a
# Dispatcher chooses the thread on which C runs. On the caller's thread, Direct makes the call.
module GTensor
  GObjectIntrospection::Loader.load("GTensor", self, version: "1.0")
  # This looks up C functions, so the library must be loaded first.
  require_relative "tensor-glib/wrapping"
  Wrapping.wrap_namespace("GTensor")
end

require_relative "tensor-glib/advice"
require_relative "tensor-glib/copies"
require_relative "tensor-glib/enumeration"
require_relative "tensor-glib/equality"
require_relative "tensor-glib/expression"
require_relative "tensor-glib/files"
require_relative "tensor-glib/fused"
require_relative "tensor-glib/gradients"
require_relative "tensor-glib/groups"
require_relative "tensor-glib/math"
require_relative "tensor-glib/number"
require_relative "tensor-glib/operators"
require_relative "tensor-glib/plain-data"
require_relative "tensor-glib/positional"
require_relative "tensor-glib/program"
require_relative "tensor-glib/progress"
require_relative "tensor-glib/ranges"
require_relative "tensor-glib/rounding"
require_relative "tensor-glib/runtime"
require_relative "tensor-glib/scope"
require_relative "tensor-glib/singletons"
require_relative "tensor-glib/tensor"
# A variant's elements are little-endian, and these methods copy them as they are.
if [1].pack("S") == [1].pack("v")
  require_relative "tensor-glib/marshal"
  require_relative "tensor-glib/variant"
end
