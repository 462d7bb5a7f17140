# frozen_string_literal: true

require_relative "native"

module GTensor
  # Backward rules that are blocks. Ruby-GNOME would drop a block along with its receiver, though
  # the graph outlives that, so these go through Fiddle. The collector may free a graph when Ruby
  # can't be called: C then only clears the rule's cell, and a later sweep drops the block.
  module Rules
    ATTACH = Native.function("gtensor_with_gradient_rule",
                             %i[uintptr_t voidp size_t voidp size_t voidp voidp voidp voidp],
                             :uintptr_t)
    CLEAR = Native.function("g_nullify_pointer", [:voidp], :void)
    DROP = Native.function("g_object_unref", [:uintptr_t], :void)
    RUN = Fiddle::Closure::BlockCaller.new(Fiddle::TYPE_VOID,
                                           [Fiddle::TYPE_UINTPTR_T] * 2) do |context, cell|
      Rules.run(Native.object(context), cell)
    end
    # Fiddle's C code remembers the closure's address, so compaction must not move the closure.
    Native.function("rb_gc_register_mark_object", [:uintptr_t], :void).call(Fiddle.dlwrap(RUN))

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

        Native.object(address).tap { DROP.call(address) }
      end

      # An exception can't cross C, so it waits while the backward pass fails.
      def run(context, cell)
        @rules.fetch(cell).call(context)
      rescue Exception => e # rubocop:disable Lint/RescueException
        Thread.current[:gtensor_rule_failure] = e
        context.fail(e.class.to_s)
      end

      def run_pass
        was_enabled = GTensor.grad_enabled?
        yield
      rescue Error => e
        raise Thread.current[:gtensor_rule_failure] || e, cause: nil
      ensure
        Thread.current[:gtensor_rule_failure] = nil
        # A rule that leaves by throw skips the library's own restoring.
        GTensor.set_grad_enabled(was_enabled)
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
