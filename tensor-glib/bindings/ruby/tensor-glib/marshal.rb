# frozen_string_literal: true

require_relative "variant"

# What Marshal stores. These forms are kept for good: doc/compatibility.md describes them.
module GTensor
  # A tensor is stored as a header and then the elements of its variant.
  class Tensor
    MARSHAL_VERSION = 1
    # The version, whether it requires a gradient, the number of axes, the type and the device. The
    # length and the name of each axis follow.
    MARSHAL_START = "CCCZ*Z*"
    MARSHAL_AXIS = "q<Z*"
    private_constant :MARSHAL_VERSION, :MARSHAL_START, :MARSHAL_AXIS

    # As with dup, a leaf comes back as a leaf with no gradient yet.
    def _dump(_depth)
      if requires_grad? && !leaf?
        raise TypeError, "Marshal can't keep the gradient of a computed tensor; dump x.detach"
      end

      header = [MARSHAL_VERSION, requires_grad? ? 1 : 0, ndim, data_type.name, device.name]
      [*header, *shape.zip(names).flatten, to_variant.last]
        .pack("#{MARSHAL_START}#{MARSHAL_AXIS * ndim}a*")
    end

    def self._load(bytes)
      needs_gradient, type, device, axes, elements = unpack_marshalled(bytes)
      names = axes.map { _1.last.force_encoding("UTF-8") }
      tensor = from_variant([type, axes.map(&:first), names, elements])
      tensor = tensor.to_device(device) unless device == "cpu"
      tensor.requires_grad = true if needs_gradient == 1
      tensor
    end

    def self.unpack_marshalled(bytes)
      version, _, n_axes = bytes.unpack(MARSHAL_START)
      unless version == MARSHAL_VERSION
        raise ArgumentError, "a marshalled tensor has version #{version.inspect}, and this " \
                             "library reads #{MARSHAL_VERSION}"
      end

      _, needs_gradient, _, type, device, *axes, elements =
        fields = bytes.unpack("#{MARSHAL_START}#{MARSHAL_AXIS * n_axes.to_i}a*")
      raise ArgumentError, "a marshalled tensor is cut short" if fields.include?(nil)

      [needs_gradient, type, device, axes.each_slice(2).to_a, elements]
    end
    private_class_method :unpack_marshalled
  end

  # A generator is stored as a version, its seed, its counter and its device.
  class Generator
    def _dump(_depth) = [1, seed, counter, device.name].pack("CQ<Q<a*")

    def self._load(bytes)
      version, seed, counter, device = bytes.unpack("CQ<Q<a*")
      raise ArgumentError, "a marshalled generator is cut short" unless counter
      raise ArgumentError, "a marshalled generator has version #{version}, not 1" if version != 1

      new(seed).tap do |generator|
        generator.counter = counter
        generator.device = device
      end
    end
  end

  # An optimiser's copy would have copies of the parameters, and so not train the program's.
  {Bundle => "its to_h", Optimizer => "its state.to_h, and restore that with state="}
    .each do |klass, advice|
      klass.define_method(:_dump) do |_depth|
        raise TypeError, "Marshal can't hold a #{klass}; dump #{advice}"
      end
    end

  # The others are stored as their names, or their text.
  {DataType => :from_name, Device => :from_name, Expression => :parse, Program => :parse}
    .each do |klass, reader|
      klass.define_method(:_dump) { |_depth| to_s.b }
      klass.define_singleton_method(:_load) { |text| klass.public_send(reader, text) }
    end
end
