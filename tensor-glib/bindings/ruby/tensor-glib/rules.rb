# frozen_string_literal: true

require_relative "inline"
require_relative "memory"
require_relative "native"
require_relative "tokens"
require_relative "worker"

module GTensor
  # Backward rules that are blocks. Ruby-GNOME would drop a block along with its receiver, though
  # the graph outlives that, so these go through Fiddle. The collector may free a graph when Ruby
  # can't be called, so C's user data is a plain GLib::Object, the handle. The handle's wrapper has
  # the block, and belongs to the rule's token.
  module Rules
    ATTACH = Native.function("gtensor_with_gradient_rule",
                             %i[uintptr_t voidp size_t voidp size_t voidp uintptr_t voidp voidp],
                             :uintptr_t)
    REF = Native.function("g_object_ref", [:uintptr_t], :uintptr_t)
    FAIL = Native.function("gtensor_gradient_context_fail", %i[uintptr_t voidp], :void)
    NOT_WAITING = Native.buffer("it needs a backward pass that Ruby is waiting for\0")
    RUN = Native.callback([Fiddle::TYPE_UINTPTR_T] * 2) do |context, data|
      ran = false
      Inline.guard { ran = Rules.run(context, data) }
      FAIL.call(context, NOT_WAITING) unless ran
    end

    class << self
      def attach(receiver, inputs, saved, rule)
        Tokens.start
        handle = GLib::Object.new.tap { _1.instance_variable_set(:@rule, rule) }
        result = record(receiver, inputs, saved, handle).tap { Memory.report(_1, result, []) }
        token = Tokens.take_from(result)
        Tokens.keep(token, handle) if token
        result
      end

      # Runs the rule in the fiber that began the backward pass, and tells whether it finished.
      def run(context, data)
        wrappers = [Native.object(data), Native.object(context)]
        (Worker.current || Inline.current)&.ask { call(*wrappers) }
      end

      # Tokens outlive a backward pass, so this lets go of the blocks that C has finished with.
      def dropping_spent
        outer = Thread.current[:gtensor_rules_run]
        handles = Thread.current[:gtensor_rules_run] = []
        yield
      ensure
        Thread.current[:gtensor_rules_run] = outer
        handles&.each { _1.instance_variable_set(:@rule, nil) if _1.ref_count == 1 }
      end

      private

      def record(receiver, inputs, saved, handle)
        lists = [inputs, saved].flat_map do |list|
          [Native.buffer(list.map { Native.address(_1) }.pack("J*")), list.size]
        end
        error = Native.buffer([0].pack("J"))
        callback = [RUN, REF.call(Native.address(handle)), Native::UNREF.ptr]
        address = ATTACH.call(Native.address(receiver), *lists, *callback, error)
        Native.take(address) or raise Native.exception(error)
      end

      def call(handle, context)
        Thread.current[:gtensor_rules_run]&.push(handle)
        handle.instance_variable_get(:@rule).call(context)
      end
    end
  end
  private_constant :Rules
end
