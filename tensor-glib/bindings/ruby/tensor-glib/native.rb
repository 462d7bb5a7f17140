# frozen_string_literal: true

require "fiddle"

module GTensor
  # Reaches C functions that introspection doesn't, in the libraries that are already loaded.
  module Native
    def self.function(name, parameters, result)
      # Some of them are Ruby's own, and need its lock.
      Fiddle::Function.new(Fiddle::Handle::DEFAULT[name], parameters, result, need_gvl: true)
    end

    WORD = Fiddle::SIZEOF_VOIDP
    TO_POINTER = function("rbgobj_instance_from_ruby_object", [:uintptr_t], :uintptr_t)
    TO_OBJECT = function("rbgobj_ruby_object_from_instance", [:uintptr_t], :uintptr_t)
    TO_EXCEPTION = function("rbgerr_gerror2exception", [:uintptr_t], :uintptr_t)

    def self.address(object) = TO_POINTER.call(Fiddle.dlwrap(object))
    def self.object(address) = Fiddle.dlunwrap(TO_OBJECT.call(address))

    # This frees the GError that the cell points to.
    def self.exception(cell) = Fiddle.dlunwrap(TO_EXCEPTION.call(read(cell)))

    def self.buffer(bytes)
      pointer = Fiddle::Pointer.malloc(bytes.bytesize + 1, Fiddle::RUBY_FREE)
      pointer[0, bytes.bytesize] = bytes
      pointer
    end

    def self.read(pointer, index = 0) = pointer[index * WORD, WORD].unpack1("J")
  end
  private_constant :Native
end
