# frozen_string_literal: true

require_relative "native"
require_relative "worker"

module GTensor
  # Backward rules that are blocks. Ruby-GNOME would drop a block along with its receiver, though
  # the graph outlives that, so these go through Fiddle. The collector may free a graph when Ruby
  # can't be called: C then only clears the rule's cell, and a later sweep drops the block.
  module Rules
    ATTACH = Native.function("gtensor_with_gradient_rule",
                             %i[uintptr_t voidp size_t voidp size_t voidp voidp voidp voidp],
                             :uintptr_t)
    CLEAR = Native.function("g_nullify_pointer", [:voidp], :void)
    FAIL = Native.function("gtensor_gradient_context_fail", %i[uintptr_t voidp], :void)
    RUN = Native.callback([Fiddle::TYPE_UINTPTR_T] * 2) { |context, cell| Rules.run(context, cell) }

    @rules = {}
    @next_sweep = 0
    @lock = Mutex.new

    class << self
      def attach(result, inputs, saved, rule)
        lists = [inputs, saved].flat_map do |list|
          [Native.buffer(list.map { Native.address(_1) }.pack("J*")), list.size]
        end
        error = Native.buffer([0].pack("J"))
        address = ATTACH.call(Native.address(result), *lists, RUN, register(rule), CLEAR.ptr, error)
        raise Native.exception(error) if address.zero?

        Native.take(address).tap { Native.pin(_1) }
      end

      # Ruby's backward passes run on a worker, and the rule on the thread that waits for it.
      def run(context, cell)
        wrapper = Native.object(context)
        return if Worker.current&.ask { @rules.fetch(cell).call(wrapper) }

        FAIL.call(context, Native.buffer("it needs a backward pass that Ruby is waiting for\0"))
      end

      private

      def register(rule)
        # At exit, Ruby would free a cell of its own before C has cleared it.
        cell = Fiddle::Pointer.malloc(Native::WORD)
        cell[0] = 1
        @lock.synchronize do
          sweep if @rules.size >= @next_sweep
          @rules[cell.to_i] = rule
        end
        cell
      end

      def sweep
        @rules.keys.select { Native.read(Fiddle::Pointer.new(_1)).zero? }.each do |cell|
          @rules.delete(cell)
          Fiddle.free(cell)
        end
        @next_sweep = (2 * @rules.size) + 1
      end
    end
  end
  private_constant :Rules
end
