# frozen_string_literal: true

require_relative "async-call"
require_relative "inline"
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
      failure = Native.failure_of { Progress.report(Native.object(options), done, total, place) }
      Progress.fail_calls(Native.object(options), failure) if failure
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
        runner = Worker.current || Inline.current
        return runner.ask { block.call(done, total) } if runner

        block.call(done, total) unless all_failed?(AsyncCall.using(options))
      end

      def fail_calls(options, failure)
        calls = Inline.current ? [Inline.current] : AsyncCall.using(options)
        calls.each { _1.fail_with(failure) }
        warn failure.full_message if calls.empty?
      end

      private

      def blocks_of(options) = options.instance_variable_get(:@progress_blocks)
      def all_failed?(calls) = calls.any? && calls.all?(&:failed?)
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
