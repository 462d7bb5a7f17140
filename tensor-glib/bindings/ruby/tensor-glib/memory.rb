# frozen_string_literal: true

require_relative "direct"
require_relative "native"
require_relative "sources"

module GTensor
  # Makes the results of calls known to Ruby's collector.
  #
  # The collector is told of new native memory, so that it runs before dropped tensors pile up. It
  # counts only what was allocated since it last ran, so frees need no report.
  module Memory
    ADJUST = Native.function("rb_gc_adjust_memory_usage", [:ssize_t], :void)
    IN_USE = Native.function("gtensor_get_memory_in_use", [], :int64_t)
    # Below these sizes, reporting a tensor or looking for a view costs more time than it saves.
    FEW_ELEMENTS = 256
    SMALL_BYTES = 1 << 20

    Native.pin_all(Tensor)

    class << self
      # A quick test for the commonest results, which need no report.
      def negligible?(result)
        result.is_a?(Tensor) ? Direct.count_elements(result) < FEW_ELEMENTS : result.equal?(true)
      end

      def report(result, receiver, arguments)
        case result
        when Tensor then report_tensor(result, receiver) { spans(receiver, arguments) }
        when Array then report_tensors(result, receiver, arguments) if result.first in Tensor
        when GLib::Bytes then ADJUST.call(result.size)
        when GLib::Object then report_object(result, arguments)
        end
      end

      # For a call whose memory isn't in tensors that it gives, such as the pixels of a pixbuf, an
      # optimiser's state or the gradients of a backward pass.
      def reporting_growth
        before = IN_USE.call
        result = yield
        growth = IN_USE.call - before
        ADJUST.call(growth) if growth.positive?
        result
      end

      # The size of a tensor, or 0 if it has few elements. Asking C would slow every small call.
      def weight(tensor) = tensor.instance_variable_get(:@weight) || 0

      private

      def report_object(object, arguments)
        Native.pin(object)
        case object
        when Reader, Writer then Sources.keep(object, Sources.of(*arguments))
        # Bundle#to_h looks up each tensor, and each lookup reports its result.
        when Bundle then object.to_h
        end
      end

      def report_tensors(tensors, receiver, arguments)
        inputs = nil
        tensors.compact.each do |tensor|
          report_tensor(tensor, receiver) { inputs ||= spans(receiver, arguments) }
        end
      end

      # The block gives the spans of the inputs.
      def report_tensor(tensor, receiver)
        # C gives back some of the tensors that it was given, as in add! and a scope's keep.
        return if (size = Direct.count_elements(tensor)) < FEW_ELEMENTS || weight(tensor).positive?

        tensor.instance_variable_set(:@weight, size)
        # An iterator gives only views.
        return if receiver.is_a?(Iterator)

        bytes = size * tensor.value_data_type.item_size
        ADJUST.call(bytes) unless bytes >= SMALL_BYTES && view?(tensor.address, yield)
      end

      # The first and last address of each input's elements, in order. The last address is the
      # highest so far, so that the spans can be bisected even where they overlap.
      def spans(receiver, arguments)
        highest = 0
        [receiver, *arguments].flatten.grep(Tensor).map { span(_1) }.sort.map do |first, last|
          [first, highest = [highest, last].max]
        end
      end

      def span(tensor)
        first = tensor.address - tensor.offset
        steps = tensor.shape.zip(tensor.strides).map { |length, stride| (length - 1) * stride.abs }
        [first, first + steps.sum]
      end

      # Tensors on a GPU have no addresses, so a view of one can't be recognised.
      def view?(address, spans)
        first, = spans.bsearch { |_, last| last >= address }
        address.positive? && first && first <= address
      end
    end
  end
  private_constant :Memory
end
