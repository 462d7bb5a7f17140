# frozen_string_literal: true

# Prints the constants, methods and default arguments that the layer adds to the introspected ones.

require "tensor-glib"

LAYER = File.dirname($LOADED_FEATURES.grep(%r{/tensor-glib\.rb\z}).first)
PARAMETER = GTensor.module_eval("Parameter", __FILE__, __LINE__)
INTROSPECTED = GObjectIntrospection::Repository.default.to_enum(:each, "GTensor").to_a

# Each optional parameter has a line of its own, so that a new one is only an addition.
def list_signature(label, method)
  method = method.super_method if method.source_location.first.end_with?("keywords.rb")
  spellings = method.parameters.each_with_index.filter_map do |(kind, name), place|
    [kind, {req: place, opt: place, rest: "*", keyrest: "**"}.fetch(kind, "#{name}:")] unless
      kind == :block
  end
  optional, required = spellings.partition { |kind, _| kind in :opt | :key }
  puts "#{label} (#{required.map(&:last).join(', ')})"
  optional.each { |_, spelling| puts "#{label} optional #{spelling}" }
end

def list_methods(owner, prefix)
  owner.public_instance_methods(false).each do |name|
    method = owner.instance_method(name)
    file, = method.source_location
    if method.original_name != name
      puts "#{prefix}#{name} is #{method.original_name}" if file&.start_with?(LAYER)
    elsif file&.start_with?(LAYER) && !file.end_with?("wrapping.rb")
      list_signature("#{prefix}#{name}", method)
    end
  end
end

def list_defaults(owner, function)
  function.in_args.each do |argument|
    value = PARAMETER.new(function.name, argument).default
    next if value.nil?

    puts "#{owner.name}.#{function.name} default #{argument.name} = #{value.inspect}"
  rescue ArgumentError
    next
  end
end

[GTensor, *GTensor.constants.map { GTensor.const_get(_1) }.grep(Module)].each do |owner|
  list_methods(owner, "#{owner}#")
  list_methods(owner.singleton_class, "#{owner}.")
end
list_signature("GTensor::Tensor.new", GTensor::Tensor.instance_method(:initialize))
puts "GTensor::Tensor is Enumerable" if GTensor::Tensor < Enumerable
(GTensor.constants.map(&:name) - INTROSPECTED.map(&:name)).each { puts "GTensor::#{_1}" }
INTROSPECTED.grep(GObjectIntrospection::ObjectInfo).each do |owner|
  owner.methods.each { list_defaults(owner, _1) }
end
