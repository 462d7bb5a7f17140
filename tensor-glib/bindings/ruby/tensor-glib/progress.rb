# frozen_string_literal: true

require_relative "async-call"
require_relative "worker"

# Handlers of the progress signal.
module GTensor
  # Runs Ruby's handlers of the progress signal. Ruby-GNOME's own would need the global lock, which
  # a worker has released, and would end the program if they raised.
  module Progress
    CONNECT = Native.function("g_signal_connect_data",
                              %i[uintptr_t voidp voidp uintptr_t uintptr_t int], :long)
    SIGNAL = Native.buffer("progress\0")
    HANDLER = Native.callback([Fiddle::TYPE_UINTPTR_T, Fiddle::TYPE_INT64_T, Fiddle::TYPE_INT64_T,
                               Fiddle::TYPE_UINTPTR_T]) do |options, done, total, place|
      Progress.report(Native.object(options), done, total, place)
    end

    class << self
      # The blocks live in the options' wrapper, and C knows each by its place there.
      def connect(options, flags, &block)
        blocks = blocks_of(options) || options.instance_variable_set(:@progress_blocks, [])
        blocks << block
        CONNECT.call(Native.address(options), SIGNAL, HANDLER, blocks.size - 1, 0, flags)
      end

      def report(options, done, total, place)
        # Options that Ruby has dropped get a new wrapper, which has no blocks.
        block = blocks_of(options)&.at(place) or return
        return Worker.current.ask { block.call(done, total) } if Worker.current

        calls = AsyncCall.using(options)
        in_main_loop(calls) { block.call(done, total) } if calls.empty? || !calls.all?(&:failed?)
      end

      private

      def blocks_of(options) = options.instance_variable_get(:@progress_blocks)

      # Nothing may unwind through GLib's main loop. Returning from ensure ends a throw.
      def in_main_loop(calls)
        failure = LocalJumpError.new("progress: can't jump out of the main loop")
        yield
        failure = nil
      rescue Exception => e # rubocop:disable Lint/RescueException
        failure = e
      ensure
        calls.each { _1.fail_with(failure) } if failure
        warn failure.full_message if failure && calls.empty?
        return # rubocop:disable Lint/EnsureReturn
      end
    end
  end
  private_constant :Progress

  # What Ruby adds to the introspected class.
  class FileOptions
    {signal_connect: 0, signal_connect_after: GLib::ConnectFlags::AFTER.to_i}.each do |name, flags|
      define_method(name) do |signal, *extras, &block|
        next super(signal, *extras, &block) unless block && signal.to_s == "progress"

        Progress.connect(self, flags) { |done, total| block.call(self, done, total, *extras) }
      end
    end
  end
end
