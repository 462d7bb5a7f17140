# frozen_string_literal: true

require_relative "inline"
require_relative "memory"
require_relative "native-call"
require_relative "sources"
require_relative "worker"

module GTensor
  # Chooses the thread that each call of one function runs on.
  #
  # A long call belongs on a Worker, where it can be stopped and other threads run. A short one
  # belongs on the caller's thread, with the global lock: a worker costs several times as much, and
  # far more while another thread is busy, since each handover of the lock then takes 100 ms.
  #
  # The choice is a guess, from how the function last did with arguments of about this size. If a
  # call on the caller's thread turns out to be long, it is cancelled after 50 ms, which changes
  # nothing, and starts again on a worker.
  class Dispatcher
    # With fewer elements than this in its arguments, a call is taken to be short.
    MANY_ELEMENTS = 1 << 15
    LONG_SECONDS = 0.002
    # After starting a call again, this many short ones go to a worker, in case the two alternate.
    CAUTION = 16

    # Apart from those that read or write a file, these classes' functions only keep records.
    BOOKKEEPING = /\Agtensor_(bundle|program_builder|reader|writer)_/

    # An interrupt function that runs no Ruby. The library first asks it after 50 ms.
    ALWAYS_STOP = Fiddle::Handle::DEFAULT["gtensor_private_always_stop"]

    def initialize(info, parameters, raw)
      @raw = raw
      @native = NativeCall.new(info, parameters) if NativeCall.supports?(info, parameters)
      @cancellable = parameters.index { _1.kind == "Cancellable" }
      @shape = parameters.index { _1.name == :shape }
      @route = @native ? choose_route(info, parameters) : :here
      # For each bit length of the number of elements, how many more calls go to a worker.
      @expected_long = Hash.new { |_, size| size < MANY_ELEMENTS.bit_length ? 0 : 1 }
    end

    def call(receiver, values)
      result = case @route
               when :guess then guess(receiver, values)
               when :worker then on_worker(receiver, values)
               else here(receiver, values)
               end
      @native ? @native.finish(result) : result
    end

    private

    def choose_route(info, parameters)
      return :here if info.name.end_with?("_finish")
      # Such a function may call back into Ruby, or have done part of its work when it is cancelled.
      return :worker if info["repeatable"] == "false"
      return :worker if parameters.any? { _1.kind == "FileOptions" }
      return :guess unless info.symbol.match?(BOOKKEEPING)

      @cancellable ? :worker : :here
    end

    def guess(receiver, values)
      size = count_elements(receiver, values).bit_length
      if @expected_long[size].zero?
        begin
          return briefly(receiver, values) if size < MANY_ELEMENTS.bit_length

          return timed(size) { briefly(receiver, values) }
        rescue Gio::IOError::Cancelled
          @expected_long[size] = CAUTION
        end
      end
      on_worker(receiver, values, size)
    end

    def count_elements(receiver, values)
      total = values.sum(weigh(receiver)) { weigh(_1) }
      @shape && values[@shape].size <= MAX_DIMENSIONS ? total + values[@shape].reduce(1, :*) : total
    end

    def weigh(value)
      case value
      when Tensor then Memory.weight(value)
      when Array then value.first.is_a?(Tensor) ? value.sum { Memory.weight(_1) } : value.size
      when GLib::Bytes then value.size
      else 0
      end
    end

    # In processor time, which leaves out waiting for the global lock.
    def timed(size)
      start = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      result = yield
      long = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - start >= LONG_SECONDS
      left = @expected_long[size]
      @expected_long[size] = long ? [left, 1].max : [left - 1, 0].max
      result
    end

    def briefly(receiver, values)
      Native::SET_INTERRUPT.call(ALWAYS_STOP, 0, 0)
      here(receiver, values)
    ensure
      Native::SET_INTERRUPT.call(0, 0, 0)
    end

    def here(receiver, values)
      return @native.call(receiver, values, need_gvl: true) if @native&.gives_list?

      @raw.bind_call(receiver, *values)
    end

    def on_worker(receiver, values, size = nil)
      need_gvl = Sources.need_gvl?(receiver, *values)
      values = @native.prepare(values)
      run_long(@cancellable && values[@cancellable]) do |cancellable|
        values[@cancellable] = cancellable if @cancellable
        next @native.call(receiver, values, need_gvl:) unless size

        timed(size) { @native.call(receiver, values, need_gvl:) }
      end
    end

    def run_long(cancellable, &)
      begin
        return Worker.new(cancellable).run(&)
      rescue Worker::NoThread
        # The call is made below, so that its errors don't have this one as their cause.
      end
      Inline.new(cancellable).run(&)
    end
  end
  private_constant :Dispatcher
end
