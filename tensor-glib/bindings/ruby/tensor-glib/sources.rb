# frozen_string_literal: true

module GTensor
  # The options and streams that a call uses. Their wrappers hold any Ruby code that C calls, so a
  # reader, a writer and the result of an asynchronous call keep those that they were made with.
  module Sources
    def self.of(*values)
      values.flat_map do |value|
        case value
        when FileOptions, Gio::InputStream, Gio::OutputStream then [value]
        when Reader, Writer, Gio::AsyncResult then value.instance_variable_get(:@sources) || []
        else []
        end
      end
    end

    def self.keep(owner, sources) = owner.instance_variable_set(:@sources, sources)

    # Whether the call must keep Ruby's global lock. Ruby-GNOME 4 lets a stream be written in Ruby,
    # and assumes that C holds the lock when it calls such a stream.
    def self.need_gvl?(*values)
      of(*values).grep_v(FileOptions).any? do |stream|
        stream = stream.base_stream while stream.respond_to?(:base_stream)
        (stream.methods + stream.private_methods).any?(/\Avirtual_do_/)
      end
    end
  end
  private_constant :Sources
end
