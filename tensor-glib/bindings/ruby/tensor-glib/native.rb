# frozen_string_literal: true

require "fiddle"

module GTensor
  # Reaches C functions that introspection doesn't, in the libraries that are already loaded.
  #
  # The collector neither sees nor updates an object's address once that is an Integer. So an
  # address is taken only of a method's own argument, which can't move while it is on the stack,
  # and none is ever turned back into a Ruby object.
  module Native
    # A function keeps Ruby's global lock, unless it is told that it doesn't need it.
    def self.function(name, parameters, result, need_gvl: true)
      Fiddle::Function.new(Fiddle::Handle::DEFAULT[name], parameters, result, need_gvl:)
    end

    # Makes a C function of a block, which lasts as long as the program.
    def self.callback(parameters, result = Fiddle::TYPE_VOID, &)
      closure = Fiddle::Closure::BlockCaller.new(result, parameters, &)
      # Fiddle's C code remembers the closure's address, so compaction must not move the closure.
      closure.tap { KEEP_FOR_EVER.call(Fiddle.dlwrap(closure)) }
    end

    WORD = Fiddle::SIZEOF_VOIDP
    KEEP_FOR_EVER = function("rb_gc_register_mark_object", [:uintptr_t], :void)
    TO_POINTER = function("rbgobj_instance_from_ruby_object", [:uintptr_t], :uintptr_t)
    INITIALIZE = function("rbgobj_initialize_object", %i[uintptr_t uintptr_t], :void)
    ADD_RELATIVE = function("rbgobj_object_add_relative", %i[uintptr_t uintptr_t], :void)
    MARK_WRAPPER = Fiddle::Handle::DEFAULT["rbgobj_gc_mark_instance"]
    SET_BOXED = function("g_value_set_static_boxed", %i[uintptr_t uintptr_t], :void)
    UNREF = function("g_object_unref", [:uintptr_t], :void)
    FREE = function("g_free", [:uintptr_t], :void)
    SET_INTERRUPT = function("gtensor_set_interrupt_func", [:uintptr_t] * 3, :void)
    function("g_error_get_type", [], :uintptr_t).call
    ERROR_TYPE = GLib::Type["GError"]

    class << self
      # The C object behind a Ruby one, or 0 for nil.
      def address(object) = TO_POINTER.call(Fiddle.dlwrap(object))

      def object(address) = GObjectIntrospection::Loader.instantiate_gobject_pointer(address)

      # Like object, but takes over a reference.
      def take(address) = address.zero? ? nil : object(address).tap { UNREF.call(address) }

      # Takes over a boxed value, such as a GBytes.
      def take_boxed(klass, address) = klass.allocate.tap { initialize_boxed(_1, address) }

      # Ruby-GNOME stores each wrapper's address in its C object, for when C gives that object
      # again, and doesn't update it after compaction. It does pin an object's relatives, so a
      # wrapper that is its own relative stays in place, and can still be collected.
      def pin(object)
        value = Fiddle.dlwrap(object)
        ADD_RELATIVE.call(value, value)
      end

      # Pins every wrapper of a class, at no cost to each: the collector pins what a mark function
      # marks, and this one marks the wrapper itself.
      def pin_all(klass)
        function("rbgobj_register_mark_func", %i[size_t uintptr_t], :void)
          .call(klass.gtype.to_i, MARK_WRAPPER)
      end

      # This frees the GError, as Ruby-GNOME does with each one that it converts.
      def exception(cell)
        value = GLib::Value.new(ERROR_TYPE)
        SET_BOXED.call(address(value), read(cell))
        value.value
      end

      # Runs a block that has C's frames beneath it, through which nothing may unwind. Gives what
      # the block raised, or nil. Returning from ensure ends a throw, which becomes an error too.
      #
      # A callback must begin with this: Ruby delivers a signal that came while C was working as
      # soon as any method returns.
      def failure_of
        yield
        finished = true
      rescue Exception => e # rubocop:disable Lint/RescueException
        failure = e
      ensure
        failure ||= LocalJumpError.new("can't jump out of this callback") unless finished
        return failure # rubocop:disable Lint/EnsureReturn
      end

      def buffer(bytes)
        pointer = Fiddle::Pointer.malloc(bytes.bytesize + 1, Fiddle::RUBY_FREE)
        pointer[0, bytes.bytesize] = bytes
        pointer
      end

      def read(pointer, index = 0) = pointer[index * WORD, WORD].unpack1("J")

      private

      def initialize_boxed(object, address) = INITIALIZE.call(Fiddle.dlwrap(object), address)
    end
  end
  private_constant :Native
end
