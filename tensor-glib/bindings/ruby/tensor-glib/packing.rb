# frozen_string_literal: true

module GTensor
  # Array#pack and String#unpack for many numbers of one kind, such as "d". Ruby handles no signal
  # or timeout during either, so these work in pieces.
  module Packing
    # A piece takes a few milliseconds.
    PIECE = 1 << 16

    def self.pack(numbers, directive)
      (0...numbers.size).step(PIECE).with_object("".b) do |start, bytes|
        numbers[start, PIECE].pack("#{directive}*", buffer: bytes)
      end
    end

    # The bytes are a binary String, or a Fiddle::Pointer that knows its size.
    def self.unpack(bytes, directive)
      step = PIECE * [0].pack(directive).bytesize
      (0...bytes.size).step(step).with_object([]) do |start, numbers|
        numbers.concat(bytes[start, [step, bytes.size - start].min].unpack("#{directive}*"))
      end
    end
  end
  private_constant :Packing
end
