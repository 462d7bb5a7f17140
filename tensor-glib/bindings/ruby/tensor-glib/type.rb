# frozen_string_literal: true

require "fiddle"

module GTensor
  # The C type of a parameter or a result. For a C array it describes the items.
  class Type
    # What introspection makes of gsize.
    SIZE = "uint#{Fiddle::SIZEOF_SIZE_T * 8}".freeze

    # The name of a class, such as "Tensor", or of a plain type, such as "int64".
    attr_reader :kind

    def initialize(info)
      @list = info.tag.nick == "array"
      info = info.get_param_type(0) if @list
      @interface = info.interface if info.tag.nick == "interface"
      @kind = @interface ? @interface.name : info.tag.nick
    end

    def list? = @list
    def strings? = @list && @kind == "utf8"
    def plain? = !@list && (@kind in "boolean" | "double")
    def opaque? = (@kind in "void" | "Variant")
    def object? = @interface.is_a?(GObjectIntrospection::ObjectInfo)
    def enum? = @interface.is_a?(GObjectIntrospection::EnumInfo)

    # Nil for a plain type.
    def ruby_class = @ruby_class ||= @interface&.gtype&.to_class
  end
  private_constant :Type
end
