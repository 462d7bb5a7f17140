# frozen_string_literal: true

# dup and clone. Ruby-GNOME's own give a wrapper with no object in it.
module GTensor
  # A tensor's copy is mutable, and has memory of its own.
  class Tensor
    # That of a leaf is a leaf too. That of a computed tensor is recorded like any operation.
    def dup = requires_grad? && leaf? ? detach.copy.tap { _1.requires_grad = true } : copy
  end

  # A generator's copy goes on to give the same numbers.
  class Generator
    def dup
      Generator.new(seed).tap do |copy|
        copy.counter = counter
        copy.device = device
      end
    end
  end

  [Tensor, Generator].each do |klass|
    klass.define_method(:clone) do |freeze: nil|
      freeze = frozen? if freeze.nil?
      freeze ? dup.freeze : dup
    end
  end

  # These never change, so each serves as its own copy.
  [DataType, Device, Expression, Operation, Program].each do |klass|
    klass.define_method(:dup) { self }
    klass.define_method(:clone) { |**| self }
  end

  constants.map { const_get(_1) }.grep(Class).select { _1 < GLib::Object }.each do |klass|
    klass.define_method(:initialize_copy) { |_| raise TypeError, "a #{klass} can't be copied" }
  end
end
