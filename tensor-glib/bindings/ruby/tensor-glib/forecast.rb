# frozen_string_literal: true

require_relative "memory"

module GTensor
  # Guesses whether a call of one function will be long, from how the function last did with
  # arguments of about that size. A size is the bit length of their number of elements.
  class Forecast
    # With fewer elements than this in its arguments, a call is at first taken to be short.
    MANY_ELEMENTS = 1 << 15
    LARGE = MANY_ELEMENTS.bit_length
    LONG_SECONDS = 0.002
    # After a wrong guess, this many short calls count as long, in case the two alternate.
    CAUTION = 16

    # No call with fewer elements than this is expected to be long.
    attr_reader :limit

    def initialize(parameters)
      @shape = parameters.index { _1.name == :shape }
      # For each size, how many more calls are expected to be long.
      @n_long = Hash.new { |_, size| size < LARGE ? 0 : 1 }
      @limit = MANY_ELEMENTS
    end

    def measure(receiver, values)
      total = values.sum(weigh(receiver)) { weigh(_1) }
      total += values[@shape].reduce(1, :*) if @shape && values[@shape].size <= MAX_DIMENSIONS
      total.bit_length
    end

    def short?(size) = @n_long[size].zero?
    def was_wrong(size) = expect_long(size, CAUTION)

    # Learns from the block's processor time, which leaves out waiting for the global lock.
    def timed(size)
      start = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID)
      result = yield
      long = Process.clock_gettime(Process::CLOCK_THREAD_CPUTIME_ID) - start >= LONG_SECONDS
      left = @n_long[size]
      expect_long(size, long ? [left, 1].max : [left - 1, 0].max)
      result
    end

    private

    def weigh(value)
      case value
      when Tensor then Memory.weight(value)
      when Array then value.first.is_a?(Tensor) ? value.sum { Memory.weight(_1) } : value.size
      when GLib::Bytes then value.size
      else 0
      end
    end

    def expect_long(size, n_calls)
      @n_long[size] = n_calls
      @limit = 1 << (((0...LARGE).find { !short?(_1) } || LARGE) - 1) if size < LARGE
    end
  end
  private_constant :Forecast
end
