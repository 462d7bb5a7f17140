# frozen_string_literal: true

require_relative "native"

module GTensor
  # Tells Ruby's collector of new native memory, so that it runs before dropped tensors pile up.
  # The collector counts only what was allocated since it last ran, so frees need no report.
  module Memory
    ADJUST = Native.function("rb_gc_adjust_memory_usage", [:ssize_t], :void)
    # Below these, reporting and looking for a view cost more than they save.
    FEW_ELEMENTS = 256
    SMALL_BYTES = 1 << 20

    class << self
      def report(result, receiver, arguments)
        case result
        when Tensor then report_tensor(result, receiver, arguments)
        when GLib::Bytes then ADJUST.call(result.size)
        when Array then result.each { report(_1, receiver, arguments) } if result.first in Tensor
        end
      end

      private

      def report_tensor(tensor, receiver, arguments)
        size = tensor.size
        # An iterator gives only views, and a scope gives back what it was given.
        return if size < FEW_ELEMENTS || (receiver in Iterator | Scope)

        bytes = size * tensor.value_data_type.item_size
        return if bytes >= SMALL_BYTES && view?(tensor, [receiver, *arguments].flatten.grep(Tensor))

        ADJUST.call(bytes)
      end

      # A GPU's tensors have no addresses to tell by.
      def view?(tensor, inputs)
        return false if tensor.address.zero?

        inputs.any? do |input|
          span = input.shape.zip(input.strides).sum { |length, stride| (length - 1) * stride.abs }
          (tensor.address - input.address + input.offset).between?(0, span)
        end
      end
    end
  end
  private_constant :Memory
end
