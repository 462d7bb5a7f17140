# frozen_string_literal: true

# The objects that are known by a name, and the one setting that Ruby doesn't offer.
module GTensor
  [DataType, Device, Operation].each do |named|
    named.define_method(:to_s) { name }
    named.define_method(:inspect) { "#<#{named} #{name}>" }
  end

  # Dispatcher and Inline need each thread's interrupt function for themselves.
  singleton_class.instance_methods(false).grep(/interrupt_func/).each do |name|
    singleton_class.remove_method(name)
    define_singleton_method(name) do |*, **|
      raise NotImplementedError,
            "#{name}: in Ruby, stop a call with Timeout, Thread#raise or a Gio::Cancellable"
    end
  end
end
